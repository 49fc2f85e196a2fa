"""What the workers have stored about a probe, as people read it."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from django.utils import timezone
from django.utils.translation import gettext

from core.wordings import words
from parcelwatch.soil.confusion import Confusion, confusion
from parcelwatch.soil.cycle import Verdict
from parcelwatch.soil.forecast import SENTENCES, Advice
from parcelwatch.soil.reasons import REASONS
from parcelwatch.soil.series import probe_series
from sensors.devices import is_silent
from sensors.models import Device, SoilCycle
from sensors.readings import load_readings, rounded
from sensors.soil.assessment import ALARMS, spoken_facts
from sensors.soil.cycles import as_cycle, labels_of
from sensors.soil.edits import profile_of
from sensors.soil.gauges import rain_at
from sensors.wordings import WORDINGS

MAX_POINTS = 2_000
FORESEEN = ["forecast", "low", "high", "next_irrigation", "earliest", "latest"]


def reason_of(cycle: SoilCycle) -> str:
    return gettext(REASONS[cycle.reason]) % cycle.facts


def schedule_of(probe: Device) -> dict[str, Any]:
    """Stale data foretells nothing, even if no worker has run."""
    profile = profile_of(probe)
    advice = profile.advice or Advice().to_json()
    stale = not probe.active or is_silent(probe) or profile.advice is None
    why = advice["why_unknown"] and gettext(SENTENCES[advice["why_unknown"]])
    if stale:
        advice |= dict.fromkeys(FORESEEN)
        why = gettext("The probe has no current readings.")
    alarms = []
    for alarm, (wording, _level) in ALARMS.items():
        if (facts := profile.alarms.get(alarm)) is not None:
            with timezone.override(probe.timezone):
                summary, what_to_do = words(
                    WORDINGS[wording], spoken_facts(probe, facts), probe.name
                )
            alarms.append(
                {"alarm": alarm, "summary": summary, "advice": what_to_do, "facts": facts}
            )
    return advice | {
        "why_unknown": why,
        "why_no_cycles": profile.why_no_cycles and gettext(REASONS[profile.why_no_cycles]),
        "stale": stale,
        "alarms": alarms,
    }


def series_of(probe: Device, since: datetime, until: datetime) -> dict[str, Any]:
    """A point is the mean of the steps up to its time, and the sum of their rain."""
    profile = profile_of(probe)
    frame = load_readings([probe.pk], start=since, end=until)[probe.pk]
    series = probe_series(frame, root_depth_cm=profile.root_depth_cm)
    if not len(series.times):
        return {"times": [], "depths_cm": [], "by_depth": [], "root": [], "rain": None}
    steps = -(-len(series.times) // MAX_POINTS)
    points = np.arange(len(series.times)) // steps
    times = pd.DatetimeIndex(series.times.to_series().groupby(points).last())
    means = pd.DataFrame(np.column_stack([series.root, series.by_depth])).groupby(points).mean()
    root, *by_depth = (_listed(means[column]) for column in means)
    rain = rain_at(profile.gauge_id, since, until)
    if rain is not None:
        rain = rain[rain.index > times[0] - steps * series.step]
        rain = rain.groupby(times.searchsorted(rain.index)).sum(min_count=1).reindex(means.index)
    return {
        "times": list(times.to_pydatetime()),
        "depths_cm": _listed(series.depths_cm),
        "by_depth": by_depth,
        "root": root,
        "rain": None if rain is None else _listed(rain),
    }


def confusion_of(probe: Device) -> Confusion:
    rows = probe.cycles.select_related("correction").order_by("start")
    found = [replace(as_cycle(row), verdict=Verdict(row.verdict)) for row in rows]
    return confusion(found, labels_of(probe.corrections.all()))


def _listed(values: Any) -> list[float | None]:
    return [None if np.isnan(each) else each for each in rounded(np.asarray(values)).tolist()]
