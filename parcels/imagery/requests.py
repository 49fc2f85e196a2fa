"""Sets where scenes come from, and asks for them to be searched."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core import audit, jobs
from core.actors import Actor
from parcels.models import Extraction, Imagery, ImageryDay

SEARCH_EVERY = timedelta(hours=6)
METHOD = {"buffer_m", "keep_classes"}


@transaction.atomic
def add_source(actor: Actor, address: str, options: dict[str, Any], **settings: Any) -> None:
    """`settings` are fields of `Imagery`. A new method or option measures every day again."""
    imagery, _ = Imagery.objects.select_for_update().get_or_create(organisation=actor.organisation)
    reread = imagery.sources.get(address, options) != options
    imagery.sources[address] = options
    changed = {name for name, value in settings.items() if getattr(imagery, name) != value}
    for name in changed:
        setattr(imagery, name, settings[name])
    imagery.save()
    if reread or changed & METHOD:
        ImageryDay.objects.filter(season__organisation=actor.organisation).update(
            outlines_through=0
        )
    audit.record(actor, "imagery.added", imagery, after={"source": _public(address), **settings})
    request_extraction(actor)


@transaction.atomic
def forget_source(actor: Actor, address: str) -> bool:
    """Stop searching a source. Its observations stay."""
    imagery = Imagery.objects.select_for_update().filter(organisation=actor.organisation).first()
    if imagery is None or imagery.sources.pop(address, None) is None:
        return False
    imagery.save()
    audit.record(actor, "imagery.removed", imagery, before={"source": _public(address)})
    return True


@transaction.atomic
def request_extraction(actor: Actor) -> Extraction | None:
    """Queue a search, unless one has yet to start or there is nowhere to look."""
    imagery = Imagery.objects.filter(organisation=actor.organisation).exclude(sources={})
    if not imagery.update(requested_at=timezone.now()):
        return None
    waiting = Extraction.objects.filter(
        organisation=actor.organisation, state=Extraction.State.QUEUED
    )
    # The row lock holds a worker back until this transaction's data is there for it to read.
    extraction = waiting.select_for_update().first()
    if extraction is None:
        extraction = Extraction(organisation=actor.organisation, requested_by=actor.name)
        jobs.enqueue(extraction)
    return extraction


def request_due_extractions() -> None:
    due = Q(requested_at=None) | Q(requested_at__lt=timezone.now() - SEARCH_EVERY)
    for imagery in Imagery.objects.filter(due).exclude(sources={}).select_related("organisation"):
        request_extraction(Actor.operator(imagery.organisation, "schedule"))


def _public(address: str) -> str:
    return address.partition("?")[0]  # a query may hold a token
