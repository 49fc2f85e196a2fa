"""Keeps an uploaded file for a worker to import."""

from typing import Any

from django.core.files import File
from django.db import transaction

from core import jobs
from core.actors import Actor
from parcels.models import Import


@transaction.atomic
def queue_upload(actor: Actor, kind: str, file: File, options: dict[str, Any]) -> Import:
    record = Import(
        organisation=actor.organisation,
        requested_by=actor.name,
        kind=kind,
        file=file,
        file_name=str(file.name),
        options=options,
    )
    jobs.enqueue(record)
    return record


def remove_finished_uploads() -> None:
    for record in Import.objects.exclude(file="").exclude(finished_at=None):
        record.file.delete()
