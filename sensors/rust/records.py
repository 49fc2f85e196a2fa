"""What people see in a plot: answers about its weather, and scouting visits."""

from datetime import date
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from core.errors import ConflictError
from parcels.models import Parcel
from parcelwatch.rust.records import ROUNDING_POINTS, latest_day
from sensors.models import RustAnswer, ScoutingRecord
from sensors.rust.days import local_day
from sensors.rust.schemes import active_scheme
from sensors.rust.weather import link_of, zone_of
from sensors.topics import SCOUTING_CHANGED, SITE_CHANGED


def answers_of(parcel: Parcel) -> Any:
    organisation = parcel.season.organisation_id
    return RustAnswer.objects.filter(organisation=organisation, parcel_id=parcel.parcel_id)


@transaction.atomic
def answer(
    actor: Actor, parcel: Parcel, key: str, bit: int, answered_on: date | None = None
) -> RustAnswer:
    scheme = active_scheme(actor.organisation.pk)[1]
    keys = [one.key for one in scheme.attributes if one.enabled and one.group == "weather"]
    if key not in keys:
        raise ValidationError({"key": _("The questions are: %s.") % ", ".join(keys)})
    day = answered_on or local_day(timezone.now(), zone_of(link_of(parcel)))
    if answered_on:
        _require_past(parcel, answered_on, "answered_on")
    given = answers_of(parcel).create(
        organisation=actor.organisation,
        parcel_id=parcel.parcel_id,
        key=key,
        bit=bit,
        answered_on=day,
        answered_by=actor.name,
    )
    audit.record(actor, "rust.answered", parcel, after={"key": key, "bit": bit, "on": str(day)})
    pending.note(SITE_CHANGED, [parcel.pk])
    return given


@transaction.atomic
def record_visit(actor: Actor, **seen: Any) -> tuple[ScoutingRecord, bool]:
    """The record, and whether it is new: a `client_id` that is sent again adds nothing."""
    seen["incidence"] = _incidence(seen)
    record = ScoutingRecord(organisation=actor.organisation, recorded_by=actor.name, **seen)
    _require_past(record.parcel, record.date, "date")
    if record.client_id is None:
        record.save()
    else:
        sent = record
        record, is_new = ScoutingRecord.objects.get_or_create(
            client_id=sent.client_id,
            defaults=seen | {"organisation": actor.organisation, "recorded_by": actor.name},
        )
        if _described(record) != _described(sent):
            raise ConflictError(_("This client_id belongs to a different record."))
        if not is_new:
            return record, False
    audit.record(actor, "scouting.recorded", record, after=_described(record))
    pending.note(SCOUTING_CHANGED, [actor.organisation.pk])
    return record, True


@transaction.atomic
def delete_visit(actor: Actor, record: ScoutingRecord) -> None:
    audit.record(actor, "scouting.deleted", record, before=_described(record))
    record.delete()
    pending.note(SCOUTING_CHANGED, [actor.organisation.pk])


def _require_past(parcel: Parcel, day: date, field: str) -> None:
    if latest_day(timezone.now(), parcel.longitude) < np.datetime64(day):
        raise ValidationError({field: _("The date is in the future.")})


def _incidence(seen: dict[str, Any]) -> float:
    leaves, rusty, stated = map(seen.get, ("leaves_inspected", "leaves_with_rust", "incidence"))
    if leaves is None and rusty is None and stated is not None:
        return stated
    if leaves is None or rusty is None:
        raise ValidationError(_("Give the leaves inspected and those with rust, or the incidence."))
    if rusty > leaves:
        raise ValidationError({"leaves_with_rust": _("More leaves have rust than were inspected.")})
    counted = 100 * rusty / leaves
    if stated is not None and abs(stated - counted) > ROUNDING_POINTS:
        raise ValidationError({"incidence": _("The incidence does not match the counts.")})
    return counted


def _described(record: ScoutingRecord) -> dict[str, Any]:
    return {
        "parcel": record.parcel_id,
        "date": str(record.date),
        "leaves_inspected": record.leaves_inspected,
        "leaves_with_rust": record.leaves_with_rust,
        "incidence": record.incidence,
        "location": record.location.coords if record.location else None,
    }
