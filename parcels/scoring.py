"""Performs a run: read the season, score it with the library, publish in one transaction."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version

import numpy as np
from django.db import connection, transaction
from django.db.models import FilteredRelation, Q

from core import bulk, jobs, pending
from parcels.models import Assessment, Claim, ClaimChange, Run, Season, Signal
from parcels.overview import store_overview
from parcels.packing import marker_bits, pack_curves, pack_markers, pack_series, unpack_series
from parcels.topics import SEASON_CHANGED
from parcels.training_set import decision_codes
from parcelwatch.claims.assess import assess
from parcelwatch.claims.grid import distinct_days
from parcelwatch.claims.season import SeasonAssessment, SeasonClaims
from parcelwatch.claims.settings import PRESETS, Preset
from parcelwatch.crop_groups import CropGroups

RESULT_COLUMNS = {
    "claim_id": "int8",
    "claim_version": "int4",
    "crop_group": "varchar",
    "verdict": "varchar",
    "reason": "text",
    "wrong_probability": "float8",
    "priority": "float8",
    "suggested_crop": "varchar",
    "similarity": "float8",
    "similarity_percentile": "float8",
    "best_hypothesis": "varchar",
    "intra_class_rank": "float8",
    "peer_count": "int4",
    "peer_radius_m": "float8",
    "nearest_peers": "text[]",
    "marker_bits": "int2",
    "run_id": "int8",
}
PACKED_COLUMNS = dict.fromkeys(["curves", "outliers", "markers"], "bytea")


@dataclass(frozen=True)
class StoredSeason:
    claims: SeasonClaims
    claim_ids: list[int]
    claim_versions: list[int]


def perform_run(run_id: int) -> None:
    run = Run.objects.select_related("season").get(pk=run_id)
    if not run.season.parcels.filter(claim__withdrawn=False).exists():
        jobs.finish(run)
        return
    settings = PRESETS[Preset(run.preset)]
    jobs.report_progress(run, "Reading the season")
    stored = load_season(run.season)
    progress = partial(jobs.report_progress, run)
    assessment = assess(stored.claims, settings, until=run.until, progress=progress)
    run.settings, run.code_version = asdict(settings), version("parcelwatch")
    run.inputs = _describe(stored.claims)
    jobs.report_progress(run, "Publishing")
    _publish(run, stored, assessment)
    bulk.refresh_statistics(Assessment, ClaimChange)


def load_season(season: Season) -> StoredSeason:
    """Its claims' crops are their groups."""
    signals = {
        kind: FilteredRelation("parcel__signals", condition=Q(parcel__signals__kind=kind))
        for kind in (Signal.NDVI, Signal.NDVI_STD)
    }
    rows = (
        Claim.objects.filter(parcel__season=season, withdrawn=False)
        .annotate(**signals)
        .order_by("parcel__parcel_id")
        .values_list(
            "pk",
            "version",
            "parcel__parcel_id",
            "crop",
            "decision",
            "parcel__longitude",
            "parcel__latitude",
            "parcel__altitude_m",
            "parcel__too_small",
            *(f"{kind}__observations" for kind in signals),
        )
    )
    ids, versions, names, crops, decisions, *place, too_small, ndvi, spread = zip(
        *bulk.read_rows(rows), strict=True
    )
    longitude, latitude, altitude = place
    groups = CropGroups(dict(season.crop_mappings.values_list("crop", "group")))
    claims = SeasonClaims(
        parcel_ids=np.array(names, dtype=object),
        crops=groups.of(np.array(crops, dtype=object)),
        longitude=np.array(longitude),
        latitude=np.array(latitude),
        altitude_m=np.array(altitude, dtype=float),
        series=unpack_series(ndvi),
        spread=unpack_series(spread) if any(spread) else None,
        decisions=decision_codes(decisions),
        too_small=np.array(too_small),
    )
    return StoredSeason(claims, list(ids), list(versions))


def _describe(claims: SeasonClaims) -> dict[str, int | str]:
    series = claims.series
    digest = hashlib.sha256(json.dumps([list(claims.parcel_ids), list(claims.crops)]).encode())
    for array in (claims.longitude, claims.latitude, claims.altitude_m, *vars(series).values()):
        digest.update(array.data)
    decisions = np.asarray(claims.decisions, np.int8)
    digest.update(decisions.data)
    return {
        "claims": len(claims),
        "observations": len(series.days),
        "decisions": int(np.count_nonzero(decisions)),
        "sha256": digest.hexdigest(),
    }


@transaction.atomic
def _publish(run: Run, stored: StoredSeason, assessment: SeasonAssessment) -> None:
    table = assessment.table.assign(
        run_id=run.pk,
        claim_id=stored.claim_ids,
        claim_version=stored.claim_versions,
        crop_group=assessment.table["crop"],
        marker_bits=marker_bits(assessment.markers),
        priority=assessment.table["wrong_probability"].fillna(-1),
        peer_count=assessment.table["peer_count"].astype("Int64"),
        nearest_peers=assessment.table["nearest_peers"].map(list),
    )[list(RESULT_COLUMNS)]
    packed = (
        pack_curves(assessment),
        pack_series(assessment.outliers),
        pack_markers(assessment.markers),
    )
    results = zip(bulk.frame_rows(table), *packed, strict=True)
    bulk.copy_rows(
        Assessment._meta.db_table,
        RESULT_COLUMNS | PACKED_COLUMNS,
        ((*row, *packs) for row, *packs in results),
    )
    run.verdict_counts = table["verdict"].value_counts().to_dict()
    run.days, run.insight = distinct_days(assessment.series).tolist(), assessment.insight
    run.save()
    _prune(run.season)
    Season.objects.filter(pk=run.season_id).update(current_run=run)
    store_overview(run.season)
    jobs.finish(run)
    pending.note(SEASON_CHANGED, [run.season_id])


def _prune(season: Season) -> None:
    """Keep the evidence behind decisions, and the outgoing run, which may still be on screen."""
    older = season.runs.filter(pk__lt=season.current_run_id or 0).values_list("pk", flat=True)
    season.runs.exclude(insight=None).filter(pk__in=older).update(insight=None)
    with connection.cursor() as cursor:
        cursor.execute(
            """
            DELETE FROM parcels_assessment AS assessment
            WHERE run_id = ANY(%s::bigint[])
              AND NOT EXISTS (SELECT FROM parcels_review WHERE assessment_id = assessment.id)
            """,
            [list(older)],
        )
