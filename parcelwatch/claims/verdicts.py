"""From the evidence on each claim to a verdict, with its reason."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.claims.probability import reasons
from parcelwatch.claims.probability.region import Estimate
from parcelwatch.claims.season import SeasonClaims, Verdict
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import Similarity
from parcelwatch.claims.thresholds import DOUBTFUL_PROBABILITY, LOOSE_FIT_PROBABILITY, unlike_peers

MIN_EXAMPLES = 1
# With fewer, the reason says how little the verdict rests on.
AMPLE_EXAMPLES = 3
MIN_COVERAGE = 0.25
MIN_SEPARABILITY = 0.7

# The rule on the similarity score alone.
RIVAL_SCORE, RIVAL_SEPARABILITY = 1.5, 0.8


@dataclass(frozen=True)
class Evidence:
    """On each of the claims to be judged."""

    similarity: Similarity
    percentile: NDArray[np.float64]
    estimate: Estimate
    auc: NDArray[np.float64]  # among `similarity.crops`; see `Separability`

    @property
    def unlike_peers(self) -> NDArray[np.bool_]:
        return unlike_peers(self.similarity.claim_scores, self.percentile)


def judge(claims: SeasonClaims, evidence: Evidence, settings: Settings) -> pd.DataFrame:
    """One row per claim: verdict, reason, wrong_probability and suggested_crop."""
    dates, similarity, estimate = claims.series.counts, evidence.similarity, evidence.estimate
    docket = _Docket(claims.crops)
    docket.refuse(similarity.claimed < 0, reasons.NO_CROP)
    if claims.too_small is not None:
        docket.refuse(claims.too_small & (dates == 0), reasons.TOO_SMALL)
    docket.refuse(
        dates < settings.min_dates, reasons.TOO_FEW_DATES, found=dates, needed=settings.min_dates
    )
    if docket.open.any():
        rule = _judge_by_probability if settings.judge_by_probability else _judge_by_score
        rule(docket, evidence, settings)
        _name_peers(docket, estimate, similarity, settings)
    return pd.DataFrame(
        {
            "verdict": docket.verdict,
            "reason": docket.reason,
            "wrong_probability": np.where(docket.open, estimate.wrong_probability, np.nan),
            "suggested_crop": docket.suggested_crop,
        }
    )


class _Docket:
    """The verdicts so far. A claim stays open unless it is found not assessable."""

    def __init__(self, crops: NDArray[np.object_]) -> None:
        self.crops = crops
        self.open = np.ones(len(crops), np.bool_)
        self.verdict = np.full(len(crops), Verdict.CONSISTENT.value, object)
        self.reason = np.full(len(crops), "", object)
        self.suggested_crop = np.full(len(crops), None, object)

    def say(self, which: NDArray[np.bool_], template: str, **facts: object) -> None:
        """Add a sentence to open claims. A fact is one value, or an array of one per claim."""
        rows = np.flatnonzero(which & self.open)
        facts["crop"] = self.crops
        columns = [
            np.broadcast_to(np.asarray(fact), self.open.shape)[rows].tolist()
            for fact in facts.values()
        ]

        # Equal reasons share one string, which keeps a million of them small.
        @cache
        def extended(reason: str, *values: object) -> str:
            return f"{reason} {template.format_map(dict(zip(facts, values, strict=True)))}".lstrip()

        self.reason[rows] = list(map(extended, self.reason[rows], *columns))

    def refuse(self, which: NDArray[np.bool_], template: str, **facts: object) -> None:
        self.say(which, template, **facts)
        self.verdict[which] = Verdict.NOT_ASSESSABLE.value
        self.open &= ~which

    def conclude(
        self, doubtful: NDArray[np.bool_], atypical: NDArray[np.bool_], rival: NDArray[np.object_]
    ) -> None:
        doubtful = doubtful & self.open
        self.verdict[doubtful] = Verdict.DOUBTFUL.value
        self.suggested_crop[doubtful] = rival[doubtful]
        self.say(doubtful, reasons.LOOKS_LIKE_RIVAL, rival=rival)
        self.say(~doubtful & atypical, reasons.FITS_LOOSELY)
        self.say(~doubtful & ~atypical, reasons.FITS)


def _judge_by_probability(docket: _Docket, evidence: Evidence, settings: Settings) -> None:
    similarity, estimate = evidence.similarity, evidence.estimate
    _refuse_without_probability(docket, estimate)
    rival = similarity.crops[estimate.rival]
    doubtful = estimate.wrong_probability >= DOUBTFUL_PROBABILITY
    docket.refuse(
        doubtful & (estimate.separability < MIN_SEPARABILITY),
        reasons.ALIKE,
        rival=rival,
        found=_whole(100 * estimate.separability),
        needed=round(100 * MIN_SEPARABILITY),
    )
    docket.refuse(
        estimate.coverage < MIN_COVERAGE,
        reasons.TOO_LITTLE_SEASON,
        found=_whole(100 * estimate.coverage),
        needed=round(100 * MIN_COVERAGE),
    )
    atypical = estimate.wrong_probability >= LOOSE_FIT_PROBABILITY
    docket.conclude(doubtful, atypical | evidence.unlike_peers, rival)
    docket.say(estimate.examples < AMPLE_EXAMPLES, reasons.THIN_EVIDENCE)


def _judge_by_score(docket: _Docket, evidence: Evidence, settings: Settings) -> None:
    similarity, estimate = evidence.similarity, evidence.estimate
    peers = _whole(similarity.peer_counts)
    docket.refuse(
        peers < settings.min_peers,
        reasons.TOO_FEW_PEERS,
        radius_km=settings.max_radius_m / 1000,
        found=peers,
        needed=settings.min_peers,
    )
    docket.refuse(
        np.isnan(similarity.claim_scores),
        reasons.TOO_FEW_SHARED_DATES,
        found=_whole(similarity.dates_used),
        needed=settings.min_dates,
    )
    _refuse_without_probability(docket, estimate)

    separable = evidence.auc[similarity.claimed] >= RIVAL_SEPARABILITY
    fitting = separable & (similarity.scores <= RIVAL_SCORE)
    rival = np.where(fitting, similarity.scores, np.inf).argmin(axis=1)
    unlike = evidence.unlike_peers
    docket.conclude(unlike & fitting.any(axis=1), unlike, similarity.crops[rival])


def _refuse_without_probability(docket: _Docket, estimate: Estimate) -> None:
    docket.refuse(estimate.rival < 0, reasons.ONE_CROP)
    docket.refuse(
        estimate.examples < MIN_EXAMPLES,
        reasons.TOO_FEW_EXAMPLES,
        found=estimate.examples,
        needed=MIN_EXAMPLES,
    )


def _name_peers(
    docket: _Docket, estimate: Estimate, similarity: Similarity, settings: Settings
) -> None:
    scored = ~np.isnan(similarity.claim_scores)
    reach_m = similarity.radius_m
    widened = reach_m > settings.radius_m
    radius_km = settings.radius_m / 1000
    peers = _whole(similarity.peer_counts)
    docket.say(scored & ~widened, reasons.NEAR_PEERS, found=peers, radius_km=radius_km)
    docket.say(
        scored & widened,
        reasons.WIDENED,
        needed=settings.min_peers,
        radius_km=radius_km,
        widened_km=_whole(np.ceil(reach_m / 1000)),
    )
    docket.say(~scored, reasons.WIDENED_TO_REGION, found=estimate.examples)


def _whole(figures: NDArray[np.floating]) -> NDArray[np.int64]:
    """Rounded down for a sentence. Claims whose figure is unknown never get that sentence."""
    return np.nan_to_num(figures).astype(np.int64)
