"""Issues, recognises and revokes API keys."""

import hashlib
import secrets
from functools import cache

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import TextField
from django.utils import timezone

from core import audit
from core.actors import Actor, Role
from core.api.statements import Slot, Statement
from core.invitations import Invitation, revoke_invitation
from core.models import ApiKey, Holding, Organisation

KEY_FIELDS = [field.attname for field in ApiKey._meta.concrete_fields]
ORGANISATION_FIELDS = [field.attname for field in Organisation._meta.concrete_fields]


def _digest(secret: str) -> str:
    # A key holds 256 random bits, so a slow password hash would add nothing but latency.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_key(
    actor: Actor,
    role: Role,
    *,
    name: str = "",
    holding: Holding | None = None,
    read_only: bool = False,
) -> tuple[ApiKey, str]:
    """Return the stored key and its secret, which cannot be shown again."""
    actor.require_backing()
    prefix = f"pw_{secrets.token_hex(5)}"
    secret = f"{prefix}_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        organisation=actor.organisation,
        role=role,
        holding=holding,
        name=name,
        prefix=prefix,
        digest=_digest(secret),
        read_only=read_only,
        made_by=actor.name,
    )
    key.full_clean()
    key.save()
    audit.record(actor, "key.created", key, after={"key": str(key), "role": role})
    return key, secret


@transaction.atomic
def revoke_key(actor: Actor, key: ApiKey) -> None:
    actor.require_backing()
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, "key.revoked", key, before={"key": str(key)})
        maker = key.actor().name
        is_successor = ApiKey.objects.filter(pk=actor.key_id or 0, made_by=maker).exists()
        if is_successor or actor.key_id == key.pk:  # a script is rotating its key
            _revoke_invitations_of(actor, maker)
        else:
            withdraw_backing(actor, maker)


def withdraw_backing(actor: Actor, maker: str) -> None:
    """For a person or key that may no longer grant access, and may have kept what it granted.

    Its invitations end. Its keys may carry readings or frost alarms, so they are only orphaned:
    they manage no access, and administrators are asked to keep or revoke them.
    """
    _revoke_invitations_of(actor, maker)
    for key in ApiKey.objects.filter(organisation=actor.organisation, made_by=maker):
        if not (key.revoked_at or key.orphaned_at):
            key.orphaned_at = timezone.now()
            key.save(update_fields=["orphaned_at"])
            audit.record(actor, "key.orphaned", key, after={"key": str(key), "made_by": maker})
        withdraw_backing(actor, key.actor().name)


@transaction.atomic
def keep_key(actor: Actor, key: ApiKey) -> None:
    """An administrator answers for an orphaned key from now on."""
    if ApiKey.objects.orphaned().filter(pk=key.pk).update(orphaned_at=None, made_by=actor.name):
        audit.record(actor, "key.kept", key, before={"key": str(key), "made_by": key.made_by})


def _revoke_invitations_of(actor: Actor, maker: str) -> None:
    issued = Invitation.objects.filter(organisation=actor.organisation, invited_by=maker)
    for invitation in issued.usable():
        revoke_invitation(actor, invitation)


def actor_for_key(secret: str) -> Actor | None:
    """Asks the database every time, so that a revoked key stops working at once."""
    for row in _usable_key().rows(digest=_digest(secret)):
        key = ApiKey.from_db(DEFAULT_DB_ALIAS, KEY_FIELDS, row[: len(KEY_FIELDS)])
        key.organisation = Organisation.from_db(
            DEFAULT_DB_ALIAS, ORGANISATION_FIELDS, row[len(KEY_FIELDS) :]
        )
        return key.actor()
    return None


@cache
def _usable_key() -> Statement:
    keys = ApiKey.objects.filter(revoked_at=None, digest=Slot("digest", TextField())).order_by()
    of_organisation = [f"organisation__{name}" for name in ORGANISATION_FIELDS]
    return Statement(keys.values_list(*KEY_FIELDS, *of_organisation), prepared=True)
