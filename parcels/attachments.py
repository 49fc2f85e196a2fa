"""Adds a photo or a document to a claim."""

import hashlib
from dataclasses import asdict
from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from core import audit
from core.actors import Actor, Role
from parcels.decisions import held
from parcels.models import Attachment, Claim
from parcels.photos import EXTENSIONS, describe

MAX_BYTES = 20_000_000
MAX_PER_SIDE = 50  # the farmer and the agency each, so that neither can crowd the other out


@transaction.atomic
def attach(actor: Actor, claim: Claim, file: UploadedFile, caption: str = "") -> Attachment:
    """The same file sent again gives the attachment that it already made."""
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        message = _("A file may have at most %(count)s MB.")
        raise ValidationError({"file": message % {"count": MAX_BYTES // 10**6}})
    found, digest = describe(content), hashlib.sha256(content).hexdigest()
    claim, from_farmer = held(claim), actor.role == Role.FARMER
    earlier = claim.attachments.filter(from_farmer=from_farmer).defer("content")
    if same := earlier.filter(sha256=digest, caption=caption).first():
        return same
    if earlier.count() >= MAX_PER_SIDE:
        message = _("You can add at most %(count)s files to a claim.")
        raise ValidationError({"file": message % {"count": MAX_PER_SIDE}})
    attachment = claim.attachments.create(
        claim_version=claim.version,
        caption=caption,
        file_name=PurePath(str(file.name)).stem[:200] + EXTENSIONS[found.content_type],
        content=content,
        size_bytes=len(content),
        sha256=digest,
        from_farmer=from_farmer,
        added_by=actor.name,
        **asdict(found),
    )
    after = {"attachment": attachment.pk, "file_name": attachment.file_name, "sha256": digest}
    audit.record(actor, "claim.attached", claim, after=after)
    return attachment
