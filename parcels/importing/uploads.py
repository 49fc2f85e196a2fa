"""Keeps an uploaded file for a worker to import."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from core import jobs
from core.actors import Actor
from parcels.importing.drafts import KEPT_FOR_S, Draft, files_older_than
from parcels.models import Import
from parcels.models.imports import upload_path


@transaction.atomic
def queue_upload(actor: Actor, kind: str, file: File | Draft, options: dict[str, Any]) -> Import:
    record = Import(
        organisation=actor.organisation, requested_by=actor.name, kind=kind, options=options
    )
    if isinstance(file, Draft):
        record.file, record.file_name = upload_path(record, file.file_name), file.file_name
        # A second name for the same bytes: the draft outlives a failed import, and the reverse.
        link = Path(settings.MEDIA_ROOT) / str(record.file)
        link.parent.mkdir(settings.FILE_UPLOAD_DIRECTORY_PERMISSIONS, exist_ok=True)
        link.hardlink_to(file.path)
    else:
        record.file, record.file_name = file, str(file.name)
    jobs.enqueue(record)
    return record


def remove_finished_uploads() -> None:
    for record in Import.objects.exclude(file="").exclude(finished_at=None):
        record.file.delete()
    # A failed insert leaves a file that no import names. One from a draft starts out as old as it.
    old = files_older_than(2 * KEPT_FOR_S, "imports/*")
    waiting = Import.objects.exclude(file="").values_list("file", flat=True)
    named = {Path(settings.MEDIA_ROOT, name) for name in waiting}
    for path in (old - named) | files_older_than(KEPT_FOR_S, "drafts/*/*"):
        path.unlink(missing_ok=True)
