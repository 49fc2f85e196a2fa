"""Keeps a probe's stored cycles equal to what a full pass over its readings would find."""

from dataclasses import asdict, fields, replace
from datetime import datetime

from django.db.models import QuerySet

from core import bulk
from parcelwatch.soil.cycle import Cycle, Method, Verdict, Water
from parcelwatch.soil.detect import update_cycles
from parcelwatch.soil.paper import paper_cycles
from sensors.models import Correction, Device, SoilCycle, SoilProfile
from sensors.readings import EARLIEST, load_readings
from sensors.soil.edits import SAME_WETTING_WITHIN, unattached
from sensors.soil.gauges import gauge_of, rain_at

FIELDS = [field.name for field in fields(Cycle)]


def refresh_cycles(probe: Device, profile: SoilProfile) -> None:
    """The caller has locked the probe, and saves the profile."""
    if probe.first_reading_at is None:
        return
    read_to = profile.read_to
    gauge_id = gauge_of(probe, look_far_back=read_to is None or profile.gauge_id is not None)
    # A reading from the past can undo whatever closed the last cycle, wherever it falls.
    is_late = read_to and probe.changed_from and probe.changed_from < read_to
    from_scratch = read_to is None or is_late or gauge_id != profile.gauge_id
    profile.gauge_id, profile.read_to = gauge_id, probe.last_reading_at
    if profile.method == Method.DEFAULT:
        _detect(probe, profile, None if from_scratch else profile.detector_state)
    elif from_scratch or probe.changed_from:
        frame = load_readings([probe.pk])[probe.pk]
        labels = labels_of(probe.corrections.order_by("peak"))
        found = paper_cycles(frame, Method(profile.method), labels=labels or None)
        profile.detector_state, profile.why_no_cycles = None, ""
        _store(probe, found, EARLIEST)


def as_cycle(row: SoilCycle) -> Cycle:
    """With the verdict after any correction."""
    cycle = Cycle(**{name: getattr(row, name) for name in FIELDS})
    return replace(cycle, verdict=Verdict((row.correction or row).verdict), water=Water(row.water))


def labels_of(corrections: QuerySet[Correction]) -> list[tuple[datetime, bool]]:
    return [(each.peak, each.verdict == Verdict.VALID) for each in corrections]


def logged_irrigations(probe: Device) -> list[tuple[datetime, datetime]] | None:
    """An empty log is no record that the field stayed dry."""
    return list(probe.irrigations.order_by("start").values_list("start", "end")) or None


def _detect(probe: Device, profile: SoilProfile, state: dict | None) -> None:
    read_from, open_from = (
        datetime.fromisoformat(state[key]) if state else EARLIEST
        for key in ("read_from", "open_from")
    )
    found, profile.detector_state = update_cycles(
        load_readings([probe.pk], start=read_from)[probe.pk],
        state,
        root_depth_cm=profile.root_depth_cm,
        rain=rain_at(profile.gauge_id, max(read_from, probe.first_reading_at or EARLIEST)),
        irrigations=logged_irrigations(probe),
    )
    _store(probe, found.cycles, open_from)
    profile.why_no_cycles = "" if probe.cycles.exists() else found.why_none


def _store(probe: Device, found: list[Cycle], since: datetime) -> None:
    """A cycle keeps its id while either its start or its peak stays."""
    old = list(probe.cycles.filter(start__gte=since))
    rows = [SoilCycle(probe=probe, **asdict(cycle)) for cycle in found]
    for moment in "start", "peak":
        taken = {row.pk for row in rows}
        free = {getattr(row, moment): row.pk for row in old if row.pk not in taken}
        for row in rows:
            row.pk = row.pk or free.pop(getattr(row, moment), None)
    probe.cycles.filter(pk__in=bulk.one_of([row.pk for row in old])).delete()
    _attach(rows, unattached(probe))
    SoilCycle.objects.bulk_create(rows, 2_000)


def _attach(rows: list[SoilCycle], corrections: QuerySet[Correction]) -> None:
    """Each goes to the nearest wetting at its time, or waits for one. The newest wins."""
    for correction in corrections.order_by("pk"):
        start, peak = correction.start - SAME_WETTING_WITHIN, correction.peak + SAME_WETTING_WITHIN
        if same := [row for row in rows if row.start <= peak and row.peak >= start]:
            min(same, key=lambda row: abs(row.peak - correction.peak)).correction = correction
