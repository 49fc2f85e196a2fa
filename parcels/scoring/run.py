"""Leads a run: cuts the season into tiles, sees them through their steps, and publishes."""

import hashlib
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version

from celery import current_app
from django.db import transaction

from core import bulk, jobs, pending
from core.task_names import HELP_WITH_RUN
from parcels.models import (
    Assessment,
    ClaimChange,
    Run,
    RunTile,
    Season,
    Signal,
    Step,
    StoredNorms,
)
from parcels.overview import store_overview
from parcels.scoring import tables
from parcels.scoring.pruning import discard
from parcels.scoring.steps import TileWorker
from parcels.topics import RUN_OUTDATED, RUN_PUBLISHED, SEASON_CHANGED
from parcelwatch.claims.insight.description import describe
from parcelwatch.claims.insight.matrix import Separability
from parcelwatch.claims.norms import Norms
from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.claims.similarity import Similarity
from parcelwatch.claims.tiles import cut_tiles

MAX_HELPERS = 32
NEW_TILE = {"run_id": "int8", "step": "int2", "claim_ids": "int8[]"}
NEW_TILE |= dict.fromkeys(["with_halo", "claims", "similarity"], "bytea")
PLAN: bulk.Layout = {
    "id": ("int8", "id"),
    "longitude": ("float8", "longitude"),
    "latitude": ("float8", "latitude"),
    "bytes": ("int4", "COALESCE(bytes, 0)"),
}
# In the order of `check`, which decides between parcels on one spot.
READ_PLAN = f"""
    SELECT {bulk.packing(PLAN)} FROM (
        SELECT id, longitude, latitude, length(observations) AS bytes
        FROM parcels_parcel AS parcel
        JOIN parcels_claim AS claim ON claim.parcel_id = id AND NOT withdrawn
        LEFT JOIN parcels_signal AS signal ON signal.parcel_id = id AND kind = %s
        WHERE season_id = %s ORDER BY parcel.parcel_id
    ) AS ordered
"""


def perform_run(run_id: int) -> None:
    """After an interruption it goes on from the tiles that were finished."""
    run = Run.objects.select_related("season").get(pk=run_id)
    if not run.season.parcels.filter(claim__withdrawn=False).exists():
        jobs.finish(run)
        return
    if run.code_version != version("parcelwatch"):  # not begun, or begun before an upgrade
        jobs.report_progress(run, "Cutting the season into tiles")
        _plan(run)
    _take_steps(run)
    jobs.report_progress(run, "Publishing")
    _publish(run)
    bulk.refresh_statistics(Assessment, ClaimChange)


@transaction.atomic
def _plan(run: Run) -> None:
    failed = run.season.runs.filter(state=Run.State.FAILED).values_list("pk", flat=True)
    discard([run.pk, *failed])
    claims = bulk.unpacked(PLAN, bulk.fetch_binary(READ_PLAN, [Signal.NDVI, run.season_id]))
    tiles = cut_tiles(claims["longitude"], claims["latitude"], claims["bytes"] > 0)
    rows = ((run.pk, Step.READ, claims["id"][own].tolist(), b"", b"", b"") for own in tiles)
    bulk.copy_rows(RunTile._meta.db_table, NEW_TILE, rows)
    run.settings, run.code_version = asdict(PRESETS[Preset(run.preset)]), version("parcelwatch")
    run.save(update_fields=["settings", "code_version"])


def _take_steps(run: Run) -> None:
    worker = TileWorker(run)
    for step in Step:
        if step == Step.JUDGE and not StoredNorms.objects.filter(run=run).exists():
            _find_norms(run)
        jobs.report_progress(run, step.label)
        tile_count = run.tiles.filter(step=step).count()
        if tile_count > 1:
            _invite(run.pk, step, min(tile_count, MAX_HELPERS))
        worker.work(step, to_the_end=True)


def _invite(run_id: int, step: Step, helpers: int) -> None:
    def send() -> None:
        for _ in range(helpers):
            current_app.send_task(HELP_WITH_RUN, args=[run_id, step.value], retry=False)

    # Robust, since this worker does every tile alone if the broker is away.
    transaction.on_commit(send, robust=True)


@transaction.atomic
def _find_norms(run: Run) -> None:
    stored = bulk.read_rows(run.tiles.order_by("pk").values_list("similarity"), batch_rows=1)
    similarity = Similarity.joined([tables.unpack_arrays(part, Similarity) for (part,) in stored])
    separability = Separability.of(similarity)
    norms = Norms.of(similarity, separability)
    StoredNorms.objects.create(run=run, arrays=tables.pack_arrays(norms))
    run.insight = describe(similarity, separability)
    run.save(update_fields=["insight"])


@transaction.atomic
def _publish(run: Run) -> None:
    tiles = run.tiles.order_by("pk").values_list("inputs", "days", "verdict_counts")
    inputs, days, verdict_counts = zip(*tiles, strict=True)
    digest = hashlib.sha256("".join(part.pop("sha256") for part in inputs).encode())
    run.inputs = _totals(inputs) | {"sha256": digest.hexdigest()}
    run.days, run.verdict_counts = sorted(set().union(*days)), _totals(verdict_counts)
    run.save(update_fields=["inputs", "days", "verdict_counts"])
    Season.objects.filter(pk=run.season_id).update(current_run=run)
    store_overview(run.season)
    jobs.finish(run)
    pending.note(SEASON_CHANGED, [run.season_id])
    pending.note(RUN_OUTDATED, [run.pk])
    pending.note(RUN_PUBLISHED, [run.pk])


def _totals(parts: tuple[dict[str, int], ...]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for part in parts:
        totals.update(part)
    return dict(totals)
