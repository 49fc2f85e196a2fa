"""Issues, recognises and revokes API keys."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from core import audit
from core.actors import Actor, Role
from core.models import ApiKey, Holding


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
    usable = ApiKey.objects.select_related("organisation").filter(revoked_at=None)
    key = usable.filter(digest=_digest(secret)).first()
    return key.actor() if key else None
