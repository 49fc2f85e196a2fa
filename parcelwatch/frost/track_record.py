"""How a station's model did on hours that it had not learnt from."""

from typing import Any

import numpy as np

from parcelwatch.frost.blend import Path, is_late
from parcelwatch.frost.features import Floats, later
from parcelwatch.frost.forecast import LEADS
from parcelwatch.frost.levels import ALERT_CHANCE, chance_at_or_below
from parcelwatch.frost.uncertainty import HIGH, LOW, bound_c, calibrate_hours


def frost_chances(minimum_c: Floats) -> Floats:
    """From rows of quantiles, as the warnings do it."""
    chances = np.array([chance_at_or_below(row, 0) for row in minimum_c.tolist()])
    return np.where(np.isnan(minimum_c[:, 0]), np.nan, chances)


def count_nights(chance: Floats, came_c: Floats) -> dict[str, int]:
    scored = np.isfinite(chance + came_c)
    frost, warning = came_c[scored] <= 0, chance[scored] >= ALERT_CHANCE
    counts = {"frosts": frost, "warned": frost & warning, "warnings": warning}
    return {name: int(hits.sum()) for name, hits in (counts | {"false": warning & ~frost}).items()}


def lead_scores(path: Path, now_c: Floats) -> list[dict[str, Any]]:
    """Coverage is of the late hours, by a band set before them: on its own hours it is 80 %."""
    came_c, late = later(now_c), is_late(now_c)
    errors = calibrate_hours(path, later(np.where(late, np.nan, now_c)))
    covered = (bound_c(path, errors, LOW) <= came_c) & (came_c <= bound_c(path, errors, HIGH))
    figures = {
        "error_c": np.abs(came_c - path.temperature_c),
        "persistence_error_c": np.abs(came_c - now_c[:, None]),
        "coverage": np.where(np.isfinite(came_c - path.temperature_c), covered, np.nan)[late],
    }
    return [
        {"lead_hours": lead}
        | {name: round(float(np.nanmean(rows[:, lead - 1])), 3) for name, rows in figures.items()}
        for lead in LEADS.tolist()
    ]
