"""Whether the owner of a contact still has access, and when they may be disturbed."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from alerts.models import Contact
from alerts.models.subscriptions import Owned
from core.actors import Actor, Role
from core.models import ApiKey, Membership, User

Owner = tuple[int, int | None, int | None]


class Recipients:
    """The present rights of the owners of some contacts or subscriptions."""

    def __init__(self, rows: Iterable[Owned]) -> None:
        rows = list(rows)
        users = {row.user_id for row in rows if row.user_id}
        keys = {row.api_key_id for row in rows if row.api_key_id}
        self._actors: dict[Owner, Actor] = {}
        members = Membership.objects.filter(user__in=users, user__is_active=True)
        for member in members.select_related("organisation", "user"):
            self._actors[member.organisation_id, member.user_id, None] = member.actor()
        for key in ApiKey.objects.filter(pk__in=keys, revoked_at=None).select_related(
            "organisation"
        ):
            self._actors[key.organisation_id, None, key.pk] = key.actor()
        superusers = User.objects.filter(pk__in=users, is_superuser=True, is_active=True).in_bulk()
        for row in rows:
            if user := superusers.get(row.user_id):
                self._actors[_owner(row)] = Actor(row.organisation, Role.ADMIN, user.username, user)

    def actor(self, row: Owned) -> Actor | None:
        return self._actors.get(_owner(row))


def after_quiet_hours(contact: Contact, moment: datetime) -> datetime:
    """The first time from `moment` on that is outside the contact's quiet hours."""
    start, end = contact.quiet_from, contact.quiet_until
    if start is None or end is None or start == end:
        return moment
    local = moment.astimezone(ZoneInfo(contact.timezone))
    clock = local.time()
    if not (start <= clock < end if start < end else not end <= clock < start):
        return moment
    day = local.date() + timedelta(days=clock >= end)
    return datetime.combine(day, end.replace(fold=local.fold), local.tzinfo).astimezone(UTC)


def _owner(row: Owned) -> Owner:
    return row.organisation_id, row.user_id, row.api_key_id
