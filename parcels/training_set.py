"""The cleaned training set of a season's current run, streamed as CSV."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from django.db.models import F
from numpy.typing import NDArray

from core.actors import Actor
from parcels.models import Claim, Decision, Run
from parcels.packing import CURVE_POINT, unpack_series
from parcelwatch.claims.season import CONFIRMED, REJECTED
from parcelwatch.claims.training_table import dropped_table, training_table
from parcelwatch.writers import csv_text

CLAIMS_PER_BATCH = 10_000
DECISION_CODES = {"": 0, Decision.CONFIRMED: CONFIRMED, Decision.REJECTED: REJECTED}
FINDINGS = [
    "crop_group",
    "verdict",
    "reason",
    "wrong_probability",
    "suggested_crop",
    "similarity",
    "similarity_percentile",
]


def decision_codes(decisions: Iterable[str]) -> NDArray[np.int8]:
    return np.array([DECISION_CODES[decision] for decision in decisions], np.int8)


def training_csv(actor: Actor, run: Run, *, dropped: bool = False) -> Iterator[str]:
    """Decisions count as they stand now. A claim that awaits scoring is in neither list."""
    claims = Claim.objects.visible_to(actor)
    assessments = run.assessments.filter(
        claim__in=claims, claim_version=F("claim__version")
    ).values(
        "claim_id",
        *(FINDINGS if dropped else [*FINDINGS, "curves"]),
        parcel_id=F("claim__parcel__parcel_id"),
        crop=F("claim__crop"),
        decision=F("claim__decision"),
        longitude=F("claim__parcel__longitude"),
        latitude=F("claim__parcel__latitude"),
    )
    by_similarity = not (run.settings or {})["judge_by_probability"]
    days, last = np.array(run.days, np.int32), 0
    while rows := list(assessments.filter(claim__gt=last).order_by("claim")[:CLAIMS_PER_BATCH]):
        batch = pd.DataFrame(rows).assign(season=run.season.year or None)
        figures = ["wrong_probability", "similarity", "similarity_percentile"]
        batch[figures] = batch[figures].astype(float)
        decisions = decision_codes(batch["decision"])
        if dropped:
            table = dropped_table(batch, decisions, by_similarity=by_similarity)
        else:
            series = unpack_series(batch["curves"].tolist(), CURVE_POINT)
            table = training_table(batch, series, days, decisions, by_similarity=by_similarity)
        yield csv_text(table, header=not last)
        last = rows[-1]["claim_id"]
