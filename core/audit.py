"""Writes the audit trail. Call it inside the transaction that makes the change."""

from collections.abc import Iterable
from typing import Any

from django.db import models

from core.actors import Actor
from core.models import AuditEntry

Details = dict[str, Any] | None


def record(
    actor: Actor,
    action: str,
    subject: models.Model,
    *,
    before: Details = None,
    after: Details = None,
) -> None:
    record_each(actor, action, [(subject, before, after)])


def record_each(
    actor: Actor, action: str, changes: Iterable[tuple[models.Model, Details, Details]]
) -> None:
    """An entry for each (subject, before, after)."""
    AuditEntry.objects.bulk_create(
        AuditEntry(
            organisation=actor.organisation,
            actor=actor.name,
            action=action,
            subject_type=str(subject._meta.model_name),
            subject_id=subject.pk,
            before=before,
            after=after,
        )
        for subject, before, after in changes
    )
