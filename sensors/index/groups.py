"""Counts and bounds of many parcels at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensors.index.land import Land
from sensors.index.levels import id_at
from sensors.index.selection import Selection
from sensors.models.risks import URGENCY

EDGES = [(pick, axis) for pick in (np.minimum, np.maximum) for axis in ("longitude", "latitude")]


def source_groups(chosen: Selection) -> list[dict[str, Any]]:
    """One for each kind, level and sensor. `first` is its lowest id."""
    groups: list[dict[str, Any]] = []
    for kind, is_chosen in chosen.risks.items():
        rows, own = chosen.rows_at(np.flatnonzero(is_chosen)), chosen.levels.kinds[kind]
        keys = own["device"][rows] * len(URGENCY) + own["urgency"][rows] - 1
        # Neighbours mostly share a group, so runs of them are summed up first.
        runs = np.flatnonzero(np.diff(keys, prepend=-1))
        order = np.argsort(keys[runs])
        distinct, starts = np.unique(keys[runs][order], return_index=True)
        inputs = [
            (np.add, np.ones(len(rows), int)),
            (np.minimum, id_at(own["position"][rows])),
            *((pick, chosen.land.columns[axis][rows]) for pick, axis in EDGES),
        ]
        sums = (pick.reduceat(pick.reduceat(each, runs)[order], starts) for pick, each in inputs)
        for key, parcels, first, *bounds in zip(distinct, *map(list, sums), strict=True):
            figures = {"urgency": int(key) % len(URGENCY), "parcels": int(parcels)}
            groups.append(figures | {"first": int(first), "bounds": [*map(float, bounds)]})
    return groups


def crops_and_bounds(land: Land, season_id: int | None) -> tuple[list[str], list[float]]:
    is_in: NDArray[np.bool_] = land.columns["season"] == season_id
    if not is_in.any():
        return [], []
    counts = np.bincount(land.columns["crop"][is_in], minlength=len(land.crops))
    bounds = [float(pick.reduce(land.columns[axis][is_in])) for pick, axis in EDGES]
    return [crop for crop, code in land.crops.items() if counts[code]], bounds
