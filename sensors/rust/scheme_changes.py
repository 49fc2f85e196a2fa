"""Previews and activates a change to an organisation's rust scheme."""

from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery
from django.utils.translation import gettext as _

from core import audit, pending
from core.actors import Actor
from core.errors import ConflictError
from core.models import Organisation
from parcels.topics import REGISTER_CHANGED
from parcelwatch.rust.rating import bit_of, rate, word_of
from parcelwatch.rust.scheme import Attribute, Scheme
from parcelwatch.rust.scheme_attributes import MAX_MAGNITUDE
from sensors.models import Risk, RustAnswer, RustScheme, Site
from sensors.rust.bits import ANSWER
from sensors.rust.schemes import LAST_ANSWER, active_scheme, scheme_of

OPEN_TOP = 10 * MAX_MAGNITUDE  # above every threshold


@dataclass
class Effect:
    """Counts of rated parcels. A range of levels has changed when either end has."""

    parcels: int = 0
    changed: int = 0
    raised: int = 0
    lowered: int = 0
    undetermined: int = 0
    unmeasured: set[str] = field(default_factory=set)


@transaction.atomic
def activate_scheme(actor: Actor, scheme: Scheme, based_on: int, note: str) -> RustScheme:
    organisation = Organisation.objects.select_for_update(no_key=True).get(pk=actor.organisation.pk)
    version, before = active_scheme(organisation.pk)
    if based_on != version:
        message = _("Version %s is active now. Load it, and make your change again.")
        raise ConflictError(message % version)
    answers = RustAnswer.objects.filter(organisation=organisation)
    last_answer = answers.aggregate(last=Max("pk", default=0))["last"]
    saved = RustScheme.objects.create(
        organisation=organisation,
        version=version + 1,
        definition=scheme.to_json() | {LAST_ANSWER: last_answer},
        created_by=actor.name,
        note=note,
    )
    audit.record(
        actor,
        "rust_scheme.activated",
        saved,
        before=before.to_json() | {"version": version},
        after=scheme.to_json() | {"version": saved.version, "note": note},
    )
    pending.note(REGISTER_CHANGED, [organisation.pk])
    return saved


def effect_of(actor: Actor, scheme: Scheme) -> Effect:
    """Rates again what the latest assessment stored. It reads no weather."""
    site = Site.objects.filter(
        organisation=actor.organisation, parcel_id=OuterRef("parcel__parcel_id")
    )
    risks = Risk.objects.visible_to(actor).current().filter(kind=Risk.Kind.RUST)
    stored = risks.filter(details__has_key="bits").values_list(
        "details", Subquery(site.values("rust_values"))
    )
    earlier_scheme = cache(partial(scheme_of, actor.organisation.pk))
    carried = cache(lambda version: _Carried(earlier_scheme(version), scheme))
    effect = Effect()
    for details, site_values in stored.iterator():
        effect.parcels += 1
        bits = carried(details["version"]).bits(details["bits"], site_values or {})
        if len(bits) < len(scheme.active):
            effect.undetermined += 1
            effect.unmeasured |= {each.name for each in scheme.active if each.key not in bits}
            continue
        low, high = rate(scheme, word_of(scheme, bits))[:2]
        moves = low - details["level_low"], high - details["level_high"]
        effect.changed += any(moves)
        effect.raised += any(moves) and min(moves) >= 0
        effect.lowered += any(moves) and max(moves) <= 0
    return effect


class _Carried:
    """What a rating under one scheme tells about the bits of another."""

    def __init__(self, earlier: Scheme, scheme: Scheme) -> None:
        self.scheme = scheme
        rules = {replace(each, name="") for each in earlier.active}
        measures = {_measure(each) for each in earlier.active}
        self.same_rule = {each.key for each in scheme.active if replace(each, name="") in rules}
        self.same_measure = {each.key for each in scheme.active if _measure(each) in measures}

    def bits(
        self, stored: list[dict[str, Any]], site_values: dict[str, float]
    ) -> dict[str, int | None]:
        """Leaves out the bits that only a new assessment can give."""
        by_key = {each["key"]: each for each in stored}
        bits = {}
        for attribute in self.scheme.active:
            key = attribute.key
            old = by_key.get(key, {})
            if key in self.same_rule:
                bits[key] = old["bit"]
            elif old.get("origin") == ANSWER:
                continue
            elif attribute.group == "site":
                value = site_values.get(attribute.variable)
                bits[key] = bit_of(self.scheme, key, value, value)
            elif key in self.same_measure:
                highest = old.get("highest", old["value"])
                bit = bit_of(
                    self.scheme, key, old["value"], OPEN_TOP if highest is None else highest
                )
                if bit is not None or old["bit"] is None:  # else another origin may settle it
                    bits[key] = bit
        return bits


def _measure(attribute: Attribute) -> tuple[object, ...]:
    return attribute.key, attribute.group, attribute.variable, attribute.window
