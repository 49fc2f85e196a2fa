"""What growers and advisers record about a parcel."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms.models import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from parcels.models import Parcel
from parcelwatch.frost.critical import STAGES
from sensors.models import Site
from sensors.topics import SITE_CHANGED


def site_of(parcel: Parcel) -> Site:
    key = {"organisation_id": parcel.season.organisation_id, "parcel_id": parcel.parcel_id}
    return Site.objects.filter(**key).first() or Site(**key)


@transaction.atomic
def describe_site(actor: Actor, parcel: Parcel, **changes: Any) -> Site:
    Parcel.objects.select_for_update(no_key=True).get(pk=parcel.pk)
    site = site_of(parcel)
    before = model_to_dict(site, list(changes))
    for name, value in changes.items():
        setattr(site, name, value)
    if site.stage and site.stage not in STAGES.get(site.frost_crop, []):
        known = ", ".join(STAGES.get(site.frost_crop, [])) or _("none; choose a crop first")
        raise ValidationError({"stage": _("The stages of this crop are: %s.") % known})
    if "stage" in changes:
        site.stage_set_at = timezone.now() if site.stage else None
    site.save()
    after = model_to_dict(site, list(changes))
    audit.record(actor, "site.described", parcel, before=before, after=after)
    pending.note(SITE_CHANGED, [parcel.pk])
    return site
