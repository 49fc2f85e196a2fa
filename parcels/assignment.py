"""Who works on which claim."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core import audit
from core.actors import INSPECTORS, STAFF, Actor
from core.models import User
from parcels.models import Claim


def inspectors(actor: Actor | None) -> QuerySet[User]:
    """The members who may decide claims."""
    if actor is None or actor.role not in STAFF:
        return User.objects.none()
    return User.objects.filter(
        is_active=True,
        memberships__organisation=actor.organisation,
        memberships__role__in=INSPECTORS,
    )


@transaction.atomic
def assign(actor: Actor, claims: list[int], assignee: int | None) -> int:
    """All of the claims, or none. Returns how many changed hands."""
    if assignee is not None and not inspectors(actor).filter(pk=assignee).exists():
        raise ValidationError({"assignee": _("Choose an inspector of this organisation.")})
    chosen = Claim.objects.visible_to(actor).filter(pk__in=claims).order_by("pk")
    found = list(chosen.select_for_update(of=["self"], no_key=True))
    if unknown := set(claims) - {claim.pk for claim in found}:
        raise ValidationError({"claims": _("There is no claim %(id)s.") % {"id": min(unknown)}})
    changed = [claim for claim in found if claim.assignee_id != assignee]
    Claim.objects.filter(pk__in=[claim.pk for claim in changed]).update(assignee=assignee)
    entries = [(each, {"assignee": each.assignee_id}, {"assignee": assignee}) for each in changed]
    audit.record_each(actor, "claim.assigned", entries)
    return len(changed)
