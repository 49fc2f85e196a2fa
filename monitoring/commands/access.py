"""`key` and `user`: who may act in an organisation."""

import secrets
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from monitoring.commands.organisations import Org, operator_of
from monitoring.service import connected

if TYPE_CHECKING:
    from core.actors import Actor
    from core.models import Holding

keys = typer.Typer(no_args_is_help=True, help="Create, list and revoke API keys.")
users = typer.Typer(no_args_is_help=True, help="Give people a login.")


class RoleName(StrEnum):
    """The roles, without the cost of importing Django for `--help`."""

    admin = "admin"
    inspector = "inspector"
    adviser = "adviser"
    farmer = "farmer"


RoleOption = Annotated[RoleName, typer.Option(case_sensitive=False)]
HoldingOption = Annotated[str | None, typer.Option(help="The name of a farmer's holding.")]


@keys.command("create")
def create_key(
    org: Org,
    role: RoleOption = RoleName.admin,
    holding: HoldingOption = None,
    name: Annotated[str, typer.Option(help="Shown beside the key's actions.")] = "",
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse all changes.")] = False,
) -> None:
    """Print a new API key. It cannot be shown again."""
    with connected(), operator_of(org) as actor:
        from core import keys
        from core.actors import Role

        _, secret = keys.create_key(
            actor, Role(role), name=name, holding=_holding(actor, holding), read_only=read_only
        )
    print(secret)


@keys.command("list")
def list_keys(org: Org) -> None:
    """Show each key's prefix, role and state."""
    with connected(), operator_of(org) as actor:
        from core.models import ApiKey

        for key in ApiKey.objects.visible_to(actor).order_by("pk"):
            state = "revoked" if key.revoked_at else "read-only" if key.read_only else "active"
            print(key.prefix, key.role, state, key.name, sep="\t")
        _warn_of_orphans(actor)


@keys.command("revoke")
def revoke_key(
    prefix: Annotated[str, typer.Argument(help="As `key list` shows it.")], org: Org
) -> None:
    """Stop a key from working."""
    with connected(), operator_of(org) as actor:
        from core import keys
        from core.models import ApiKey

        key = ApiKey.objects.visible_to(actor).filter(prefix=prefix).first()
        if key is None:
            raise typer.BadParameter(f"{org} has no key with this prefix; see `key list`")
        keys.revoke_key(actor, key)
        _warn_of_orphans(actor)


@users.command("add")
def add_user(
    username: str,
    org: Org,
    role: RoleOption = RoleName.inspector,
    holding: HoldingOption = None,
    email: Annotated[str | None, typer.Option(help="Where a farmer's notices go.")] = None,
) -> None:
    """Give a person a role. A new person's password is printed; others keep theirs."""
    password = None
    with connected(), operator_of(org) as actor:
        from core.actors import Role
        from core.members import set_email, set_role
        from core.models import User

        user = User.objects.filter(username=username).first()
        if user is None:
            user, password = User(username=username), secrets.token_urlsafe(12)
            user.set_password(password)
            user.full_clean()
            user.save()
        set_role(actor, user, Role(role), _holding(actor, holding))
        if email is not None:
            set_email(actor, user, email)
        _warn_of_orphans(actor)
    print(f"{username} is {role} in {org}.{' Password:' if password else ''}", file=sys.stderr)
    if password:
        print(password)


def _warn_of_orphans(actor: "Actor") -> None:
    from monitoring.checkup import orphaned_keys

    for fault in orphaned_keys(organisation=actor.organisation):
        print(fault, file=sys.stderr)


def _holding(actor: "Actor", name: str | None) -> "Holding | None":
    if name is None:
        return None
    holding = actor.organisation.holdings.filter(name=name).first()
    if holding is None:
        raise typer.BadParameter(f"no holding is called {name!r}", param_hint="--holding")
    return holding
