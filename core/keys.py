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
    )
    key.full_clean()
    key.save()
    audit.record(actor, "key.created", key, after={"key": str(key), "role": role})
    return key, secret


@transaction.atomic
def revoke_key(actor: Actor, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(actor, "key.revoked", key, before={"key": str(key)})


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
