"""Uploaded files that wait on disk while their sender settles how to read them."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core import signing
from django.core.files import File
from django.core.files.storage import default_storage

from core.actors import Actor
from parcels.models import Import
from parcels.models.imports import upload_path

KEPT_FOR_S = 6 * 3600
MAX_DRAFTS = 10  # in one organisation


@dataclass(frozen=True)
class Draft:
    token: str
    file_name: str
    path: Path


def keep_draft(actor: Actor, file: File) -> Draft:
    """The oldest drafts give way, so that closed tabs never keep anyone from uploading."""
    name = str(file.name)
    path = _folder(actor) / Path(upload_path(Import(), name)).name
    default_storage.save(str(path.relative_to(settings.MEDIA_ROOT)), file)
    ages_s = _ages_s(list(path.parent.iterdir()))
    for surplus in sorted(ages_s, key=ages_s.__getitem__)[MAX_DRAFTS:]:
        surplus.unlink(missing_ok=True)
    return Draft(_signer(actor).sign_object([path.name, name]), name, path)


def find_draft(actor: Actor, token: str) -> Draft | None:
    """Another organisation's draft is answered just as one that has gone."""
    try:
        stored_name, name = _signer(actor).unsign_object(token, max_age=KEPT_FOR_S)
    except signing.BadSignature:
        return None
    path = _folder(actor) / stored_name
    return Draft(token, name, path) if path.is_file() else None


def files_older_than(limit_s: float, pattern: str) -> set[Path]:
    ages_s = _ages_s(list(Path(settings.MEDIA_ROOT).glob(pattern)))
    return {path for path, age_s in ages_s.items() if age_s > limit_s}


def _folder(actor: Actor) -> Path:
    return Path(settings.MEDIA_ROOT) / "drafts" / str(actor.organisation.pk)


def _signer(actor: Actor) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"drafts.{actor.organisation.pk}")


def _ages_s(paths: list[Path]) -> dict[Path, float]:
    now, ages_s = time.time(), {}
    for path in paths:
        with suppress(FileNotFoundError):  # another process has just removed it
            ages_s[path] = now - path.stat().st_mtime
    return ages_s
