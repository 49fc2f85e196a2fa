"""Brings probes up to date: their cycles, their advice, their alarms and their health."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from core import bulk
from parcelwatch.soil.alarms import Alarm, check_alarms
from parcelwatch.soil.forecast import RECENT, advise, silent_after
from parcelwatch.soil.series import probe_series
from sensors.models import Device, SoilProfile
from sensors.readings import load_readings
from sensors.soil.cycles import as_cycle, logged_irrigations, refresh_cycles
from sensors.soil.edits import profile_of


def update_probes(probes: list[Device]) -> None:
    """The caller has locked them."""
    now = timezone.now()
    for probe in probes:
        profile = profile_of(probe)
        refresh_cycles(probe, profile)
        probe.health = _advise(probe, profile, now)
        probe.assessed_at, probe.changed_from = now, None
        profile.save()
    bulk.update_rows(probes, ["health", "assessed_at", "changed_from"])


def _advise(probe: Device, profile: SoilProfile, now: datetime) -> dict[str, Any]:
    """Returns the probe's health."""
    last_at = probe.last_reading_at
    if last_at is None:
        return {"state": "new"}
    frame = load_readings([probe.pk], start=last_at - RECENT)[probe.pk]
    series = probe_series(frame, root_depth_cm=profile.root_depth_cm)
    cycles = [as_cycle(row) for row in probe.cycles.select_related("correction").order_by("start")]
    advice = advise(
        series, cycles, now=now, full=profile.full, refill=profile.refill, wilting=profile.wilting
    )
    told = check_alarms(
        series,
        cycles,
        advice,
        now=now,
        last_reading_at=last_at,
        active={Alarm(name) for name in profile.alarms},
        target_depth_cm=profile.root_depth_cm,
        irrigations=logged_irrigations(probe),
    )
    state = "ok"
    if told.get(Alarm.SILENT) is not None:
        state, told = "silent", {Alarm.SILENT: told[Alarm.SILENT]}  # History rings nothing else.
    standing = profile.alarms | told if probe.active else {}
    profile.alarms = {name: facts for name, facts in standing.items() if facts is not None}
    profile.advice = advice.to_json()
    if state == "ok" and (Alarm.STUCK in profile.alarms or advice.moisture is None):
        state = "faulty"
    return {
        "state": state,
        "measured_at": profile.advice["measured_at"],
        "stale_after_s": silent_after(series).total_seconds(),
        "told": sorted(told),
    }
