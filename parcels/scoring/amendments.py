"""Scores an amended claim from its tile alone, and adds the result to the current run.

The neighbours' own results stay as they are until the next run; see `request_due_runs`.
"""

import numpy as np
from django.db.models import Exists, FilteredRelation, OuterRef, Q, QuerySet
from django.utils import timezone

from core import bulk, pending
from core.actors import Actor
from parcels.models import Assessment, Claim, ClaimChange, ClaimVersion, Run, RunTile, Season
from parcels.packing import CURVE_POINT
from parcels.runs import rescore
from parcels.scoring import tables
from parcels.scoring.assessments import store_assessments
from parcels.scoring.pruning import replaced_by
from parcels.scoring.steps import load_norms
from parcels.topics import CLAIM_AMENDED, CLAIM_CHANGED
from parcelwatch.claims.findings import assess_tile
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import score_similarity
from parcelwatch.claims.tiles import Tile


def rescore_claims(claim_ids: list[int]) -> None:
    for claim_id in claim_ids:
        season = Season.objects.select_related("organisation").get(parcels=claim_id)
        run_id = season.current_run_id or 0
        if _unscored(run_id).filter(pk=claim_id, withdrawn=False).exists():
            tiles = RunTile.objects.filter(run=run_id).defer("claims", "similarity")
            if tile := tiles.filter(claim_ids__contains=[claim_id]).first():
                _rescore_in(season, tile)
            else:  # it was withdrawn at the time, or there has been no run
                rescore(Actor.operator(season.organisation), season)
        Run.objects.filter(pk=run_id, outdated_at=None).update(outdated_at=timezone.now())


def note_amended_meanwhile(run_ids: list[int]) -> None:
    """A run reads a claim long before it is published."""
    for run in Run.objects.filter(pk__in=run_ids).only("season"):
        amended = _unscored(run.pk).filter(parcel__season=run.season_id, version__gt=1)
        in_run = Exists(Assessment.objects.filter(run=run.pk, claim=OuterRef("pk")))
        amended = amended.filter(Q(withdrawn=False) | in_run)
        if Run.objects.filter(season=run.season_id, pk__gt=run.pk).unfinished().exists():
            # An import's many amendments can wait for that run. Those that had a verdict cannot.
            amended = amended.filter(_scored_in(replaced_by(run)))
        pending.note(CLAIM_AMENDED, amended.values_list("pk", flat=True))


def _scored_in(run_ids: list[int]) -> Exists:
    present = {"claim": OuterRef("pk"), "claim_version": OuterRef("version")}
    return Exists(Assessment.objects.filter(run__in=run_ids, **present))


def _unscored(run_id: int) -> QuerySet[Claim]:
    return Claim.objects.filter(~_scored_in([run_id]))


def _rescore_in(season: Season, tile: RunTile) -> None:
    """Every claim of the tile that needs it, since that costs no more than one."""
    due = _due(tile)
    in_run = Q(assessments__run=tile.run_id, assessments__amendment=False)
    scored = Claim.objects.annotate(scored=FilteredRelation("assessments", condition=in_run))
    near = scored.filter(pk__in=bulk.one_of(tile.halo_ids()), withdrawn=False)
    table = tables.read_claims(
        season,
        near,
        observations="scored__curves",
        outliers="scored__outliers",
        markers="scored__markers",
    )
    ids = table["claim_id"].to_numpy()
    # One that was amended again between the two reads has left a note of its own.
    versions = table["claim_version"].to_pylist()
    rows = np.flatnonzero([pair in due for pair in zip(ids.tolist(), versions, strict=True)])
    if not len(rows):
        return
    claims = tables.season_claims(table, CURVE_POINT)
    settings = Settings(**Run.objects.only("settings").get(pk=tile.run_id).settings or {})
    found = assess_tile(
        Tile(claims, np.flatnonzero(np.isin(ids, tile.claim_ids))),
        rows,
        score_similarity(claims, settings, rows=rows),
        load_norms(tile.run_id),
        settings,
    )
    store_assessments(tile.run_id, table.take(rows), found, amendment=True)
    changed = ids[rows].tolist()
    ClaimChange.objects.bulk_create(ClaimChange(season_id=season.pk, claim_id=pk) for pk in changed)
    pending.note(CLAIM_CHANGED, changed)


def _due(tile: RunTile) -> set[tuple[int, int]]:
    """Ids and versions. A new outline needs new signals, so it waits for the run that it queued."""
    scored = Assessment.objects.filter(run=tile.run_id, claim=OuterRef("claim"), amendment=False)
    redrawn = ClaimVersion.objects.filter(
        claim=OuterRef("pk"), number__gt=scored.values("claim_version")
    ).exclude(former_geometry=None)
    amended = _unscored(tile.run_id).filter(pk__in=bulk.one_of(tile.claim_ids), version__gt=1)
    return set(amended.filter(~Exists(redrawn)).values_list("pk", "version"))
