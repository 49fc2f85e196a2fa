"""Who is acting, in which organisation, and what each role may do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from core.models import Organisation, User


class Role(models.TextChoices):
    ADMIN = "admin", _("Administrator")
    INSPECTOR = "inspector", _("Inspector")
    ADVISER = "adviser", _("Adviser")
    FARMER = "farmer", _("Farmer")


ADMINS = frozenset({Role.ADMIN})
INSPECTORS = ADMINS | {Role.INSPECTOR}
STAFF = INSPECTORS | {Role.ADVISER}
EVERYONE = STAFF | {Role.FARMER}


@dataclass(frozen=True)
class Actor:
    """A person, a key or the command line, acting in exactly one organisation."""

    organisation: "Organisation"
    role: Role
    name: str  # as the audit trail shows it
    user: "User | None" = None
    holding_id: int | None = None
    read_only: bool = False
    key_id: int | None = None
    is_orphaned: bool = False  # see `core.keys.withdraw_backing`

    @classmethod
    def operator(cls, organisation: "Organisation", name: str = "command line") -> Self:
        """For work whose right was checked elsewhere: by the shell, or when it was queued."""
        return cls(organisation, Role.ADMIN, name)

    @property
    def caller(self) -> str:
        """Tells keys and people apart, whatever their names."""
        return f"user {self.user.pk}" if self.user else f"key {self.key_id}"

    def may_write(self, roles: frozenset[Role]) -> bool:
        return self.role in roles and not self.read_only

    def require_backing(self) -> None:
        """Before any change to who has access."""
        if self.is_orphaned:
            raise PermissionDenied(
                _("This key's maker is gone. It manages no access until an administrator keeps it.")
            )


Row = TypeVar("Row", bound=models.Model)


class ScopedQuerySet(models.QuerySet[Row]):
    """Every query made for a user starts at `visible_to`.

    A subclass names the way to its organisation, and the roles that may read it. A farmer
    sees only rows that lead to their own holding.
    """

    organisation_path: ClassVar[str] = "organisation"
    holding_path: ClassVar[str | None] = None
    readers: ClassVar[frozenset[Role]] = STAFF

    def visible_to(self, actor: Actor | None) -> Self:
        if actor is None or actor.role not in self.readers:
            return self.none()
        rows = self.filter(**{self.organisation_path: actor.organisation.pk})
        if actor.role == Role.FARMER and self.holding_path:
            return rows.filter(**{f"{self.holding_path}__in": [actor.holding_id]})
        return rows
