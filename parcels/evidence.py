"""What an inspector looks at: a claim's curve, its peers' bands, and the peers themselves."""

from typing import Any

from django.db.models import F, Q, QuerySet

from core.actors import STAFF, Actor
from parcels.imagery.chips import chip_days
from parcels.models import Assessment, Claim, Parcel, Run, Signal
from parcels.nearby import nearest_first
from parcels.packing import CURVE_POINT, OBSERVATION, unpack_columns


def scored_curve(assessment: Assessment) -> dict[str, Any]:
    """With what the cloud filter left out, and the bands that are known."""
    curves = unpack_columns(assessment.curves, CURVE_POINT)
    found: dict[str, Any] = {"dates": curves["dates"], "ndvi": curves["ndvi"]}
    found["outliers"] = unpack_columns(assessment.outliers, OBSERVATION)
    for band, crop in ("claimed", assessment.crop_group), ("suggested", assessment.suggested_crop):
        mean, std = curves[f"{band}_mean"], curves[f"{band}_std"]
        is_known = any(value is not None for value in mean)
        found[band] = {"crop": crop, "mean": mean, "std": std} if is_known else None
    return found


def evidence_for(actor: Actor, claim: Claim) -> dict[str, Any]:
    """`claim` comes from `assessed_for`. Other farms' parcels are not named to a farmer."""
    assessment = claim.assessment
    found: dict[str, Any] = {"assessment": assessment and assessment.pk}
    found |= scored_curve(assessment) if assessment else _unscored_curve(claim.parcel)
    found["chips"] = chip_days(claim.parcel, found["dates"] + found["outliers"]["dates"])
    found["nearest_peers"] = found["peers"] = []
    if assessment and actor.role in STAFF:
        others = Parcel.objects.visible_to(actor).filter(season=claim.parcel.season_id)
        found["nearest_peers"] = _nearest_peers(others, assessment)
        found["peers"] = _peers(others, claim, assessment)
    return found


def _unscored_curve(parcel: Parcel) -> dict[str, Any]:
    stored = parcel.signals.filter(kind=Signal.NDVI).values_list("observations", flat=True)
    nothing = {"outliers": unpack_columns(b"", OBSERVATION), "claimed": None, "suggested": None}
    return unpack_columns(stored.first() or b"", OBSERVATION) | nothing


def _nearest_peers(others: QuerySet[Parcel], assessment: Assessment) -> list[dict[str, Any]]:
    peers = others.filter(
        parcel_id__in=assessment.nearest_peers,
        claim__assessments__run=assessment.run_id,
        claim__assessments__amendment=False,
    ).values(
        "id",
        "parcel_id",
        "longitude",
        "latitude",
        crop=F("claim__crop"),
        curves=F("claim__assessments__curves"),
    )
    return sorted(
        ({**peer, **unpack_columns(peer["curves"], CURVE_POINT)} for peer in peers),
        key=lambda peer: assessment.nearest_peers.index(peer["parcel_id"]),
    )


def _peers(others: QuerySet[Parcel], claim: Claim, assessment: Assessment) -> list[Any]:
    """Found again from the run's count and radius: 500 stored ids would dwarf an assessment."""
    if not assessment.peer_count or assessment.peer_radius_m is None:
        return []
    as_then = Q(claim__assessments__amendment=False)
    as_now = Q(claim__assessments__claim_version=F("claim__version"))
    peers = others.filter(
        as_now if assessment.amendment else as_then,
        claim__assessments__run=assessment.run_id,
        claim__assessments__crop_group=assessment.crop_group,
        claim__assessments__curves__gt=b"",
    )
    run = Run.objects.filter(pk=assessment.run_id)
    tolerance_m = run.values_list("settings__altitude_tolerance_m", flat=True).get()
    found = nearest_first(peers, claim.parcel, assessment.peer_radius_m, tolerance_m)
    return list(found.values("id", "longitude", "latitude")[: assessment.peer_count])
