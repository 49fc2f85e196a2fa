"""The one path that every file takes, whether a command or an upload brought it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from core import audit, jobs, pending
from core.actors import Actor
from core.models import Organisation
from parcels.imagery.requests import request_extraction
from parcels.importing.outcome import Outcome
from parcels.importing.register import store_parcels
from parcels.importing.signals import store_signals
from parcels.importing.uploads import remove_finished_uploads
from parcels.models import ClaimChange, Import, Season
from parcels.overview import EVERY_CLAIM
from parcels.runs import rescore
from parcels.topics import REGISTER_CHANGED
from parcelwatch.errors import InputError
from parcelwatch.readers.parcels import ParcelTable, read_parcels
from parcelwatch.readers.signals import SignalTable, read_signals

Table = ParcelTable | SignalTable


def read(kind: str, path: Path, name: str, options: dict[str, Any]) -> Table:
    if kind == Import.Kind.PARCELS:
        return read_parcels(path, name=name, **options)
    return read_signals(path, name=name, **options)


@transaction.atomic
def store(actor: Actor, record: Import, table: Table) -> None:
    """Store the table, complete its record, and queue the scoring that follows."""
    # Imports into one organisation take turns, so that neither merges into stale rows.
    Organisation.objects.select_for_update(no_key=True).get(pk=actor.organisation.pk)
    if isinstance(table, ParcelTable):
        # New claims are not logged before a season's first run, which may be queued meanwhile.
        logged = set(Season.objects.visible_to(actor).exclude(runs=None))
        outcome = store_parcels(actor, table)
        for season in set(outcome.changed_seasons) - logged:
            ClaimChange.objects.create(season_id=season.pk, claim_id=EVERY_CLAIM)
    else:
        outcome = store_signals(actor, table)
    complete(actor, record, outcome)
    for season in outcome.changed_seasons:
        rescore(actor, season)
    if isinstance(table, ParcelTable) and outcome.changed_seasons:
        request_extraction(actor)
        pending.note(REGISTER_CHANGED, [actor.organisation.pk])


def complete(actor: Actor, record: Import, outcome: Outcome) -> None:
    record.counts = dict(outcome.counts)
    record.report = [asdict(problem) for problem in outcome.warnings]
    record.save()
    jobs.finish(record)
    summary = {"kind": record.kind, "file": record.file_name, **outcome.counts}
    audit.record(actor, "import.stored", record, after=summary)


def import_table(actor: Actor, record: Import, path: Path, name: str) -> None:
    table = read(record.kind, path, name, record.options)
    jobs.report_progress(record, "Storing")
    store(actor, record, table)


def perform_upload(import_id: int) -> None:
    record = Import.objects.select_related("organisation").get(pk=import_id)
    actor = Actor.operator(record.organisation, record.requested_by)
    try:
        jobs.report_progress(record, "Reading the file")
        importer = import_string(settings.IMPORTERS[record.kind])
        importer(actor, record, Path(record.file.path), record.file_name)
    except InputError as error:
        with transaction.atomic():
            record.report = [asdict(problem) for problem in error.problems]
            record.save(update_fields=["report"])
            jobs.finish(record, str(error))
    remove_finished_uploads()
