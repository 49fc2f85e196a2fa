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
from parcelwatch.rust.records import SITE_RANGES, site_range
from sensors.models import Site
from sensors.rust.schemes import active_scheme
from sensors.topics import SITE_CHANGED


def site_of(parcel: Parcel) -> Site:
    key = {"organisation_id": parcel.season.organisation_id, "parcel_id": parcel.parcel_id}
    return Site.objects.filter(**key).first() or Site(**key)


def site_keys(organisation_id: int) -> list[str]:
    """The usual values of a coffee plot, and any other that the active scheme names."""
    attributes = active_scheme(organisation_id)[1].attributes
    named = [attribute.variable for attribute in attributes if attribute.group == "site"]
    return list(dict.fromkeys([*SITE_RANGES, *named]))


@transaction.atomic
def describe_site(actor: Actor, parcel: Parcel, **changes: Any) -> Site:
    Parcel.objects.select_for_update(no_key=True).get(pk=parcel.pk)
    site = site_of(parcel)
    before = model_to_dict(site, list(changes))
    if "rust_values" in changes:
        changes["rust_values"] = _merged(site, changes["rust_values"])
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


def _merged(site: Site, given: dict[str, float | None]) -> dict[str, float]:
    """None erases a value, even one that the scheme no longer names."""
    keys = site_keys(site.organisation_id)
    for key, value in given.items():
        low, high = site_range(key)
        if key not in keys and (value is not None or key not in site.rust_values):
            raise ValidationError({"rust_values": _("The attributes are: %s.") % ", ".join(keys)})
        if value is not None and not low <= value <= high:
            facts = {"key": key, "low": f"{low:.10g}", "high": f"{high:.10g}"}
            cause = _("%(key)s must be from %(low)s to %(high)s.") % facts
            raise ValidationError({"rust_values": cause})
    return {key: value for key, value in (site.rust_values | given).items() if value is not None}
