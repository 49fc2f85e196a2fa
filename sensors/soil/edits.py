"""What people record about a probe. Each edit is audited, and the workers follow it up."""

from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from parcelwatch.soil.cycle import Method
from sensors.models import Correction, Device, Irrigation, SoilCycle, SoilProfile
from sensors.topics import PROBE_CHANGED

LINES = ["wilting", "refill", "full"]  # from dry to wet
SAME_WETTING_WITHIN = timedelta(hours=3)
LONGEST_IRRIGATION = timedelta(days=14)


def profile_of(probe: Device) -> SoilProfile:
    return SoilProfile.objects.filter(probe=probe).first() or SoilProfile(probe=probe)


def unattached(probe: Device) -> QuerySet[Correction]:
    """Those whose wetting is not found at present, or has a newer correction."""
    return probe.corrections.filter(soilcycle=None)


@transaction.atomic
def change_settings(actor: Actor, probe: Device, **given: Any) -> SoilProfile:
    profile = _locked_profile(probe)
    after = {name: value for name, value in given.items() if value != getattr(profile, name)}
    if not after:
        return profile
    before = {name: getattr(profile, name) for name in after}
    for name, value in after.items():
        setattr(profile, name, value)
    lines = [line for name in LINES if (line := getattr(profile, name)) is not None]
    if lines != sorted(set(lines)):
        raise ValidationError(_("The lines must rise from wilting through refill to full."))
    audit.record(actor, "probe.settings_changed", probe, before=before, after=after)
    _redo(profile)
    return profile


@transaction.atomic
def correct_cycle(
    actor: Actor, probe: Device, cycle_id: int, verdict: str | None, note: str = ""
) -> SoilCycle:
    """No verdict gives the cycle back to the method."""
    profile = _locked_profile(probe)
    cycle = get_object_or_404(probe.cycles, pk=cycle_id)
    start, peak = cycle.start - SAME_WETTING_WITHIN, cycle.peak + SAME_WETTING_WITHIN
    unattached(probe).filter(start__lte=peak, peak__gte=start).delete()  # or one would resurface
    old = cycle.correction
    if old:
        old.delete()
    cycle.correction = None
    if verdict:
        cycle.correction = Correction.objects.create(
            probe=probe,
            start=cycle.start,
            peak=cycle.peak,
            verdict=verdict,
            note=note,
            made_by=actor.name,
        )
    cycle.save()
    before = {"verdict": (old or cycle).verdict}
    after = {"verdict": verdict, "note": note, "start": cycle.start.isoformat()}
    audit.record(actor, "cycle.corrected", probe, before=before, after=after)
    if profile.method == Method.DEFAULT:
        pending.note(PROBE_CHANGED, [probe.pk])
    else:
        _redo(profile)  # The references have changed.
    return cycle


@transaction.atomic
def log_irrigation(actor: Actor, probe: Device, start: datetime, end: datetime) -> Irrigation:
    """The same start again replaces the end."""
    if not start <= end <= start + LONGEST_IRRIGATION:
        raise ValidationError({"end": _("Give an end after the start, and within 14 days of it.")})
    profile = _locked_profile(probe)
    irrigation = probe.irrigations.update_or_create(start=start, defaults={"end": end})[0]
    audit.record(actor, "irrigation.logged", probe, after=_span(irrigation))
    _redo(profile)
    return irrigation


@transaction.atomic
def remove_irrigation(actor: Actor, probe: Device, irrigation_id: int) -> None:
    profile = _locked_profile(probe)
    irrigation = get_object_or_404(probe.irrigations, pk=irrigation_id)
    audit.record(actor, "irrigation.removed", probe, before=_span(irrigation))
    irrigation.delete()
    _redo(profile)


def _span(irrigation: Irrigation) -> dict[str, str]:
    return {"start": irrigation.start.isoformat(), "end": irrigation.end.isoformat()}


def _locked_profile(probe: Device) -> SoilProfile:
    return profile_of(Device.objects.select_for_update(no_key=True).get(pk=probe.pk))


def _redo(profile: SoilProfile) -> None:
    profile.read_to = None
    profile.save()
    pending.note(PROBE_CHANGED, [profile.pk])
