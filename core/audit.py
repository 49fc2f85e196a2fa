"""Writes the audit trail. Call it inside the transaction that makes the change."""

from typing import Any

from django.db import models

from core.actors import Actor
from core.models import AuditEntry


def record(
    actor: Actor,
    action: str,
    subject: models.Model,
    *,
    before: dict[str, Any] | None = None,
    after: dict[str, Any] | None = None,
) -> None:
    AuditEntry.objects.create(
        organisation=actor.organisation,
        actor=actor.name,
        action=action,
        subject_type=str(subject._meta.model_name),
        subject_id=subject.pk,
        before=before,
        after=after,
    )
