"""What an inspector looks at: a claim's curve, its peers' bands, and the peers themselves."""

from typing import Any

from django.contrib.gis.geos import Polygon
from django.db.models import F, FloatField, Func, Q, QuerySet

from core.actors import STAFF, Actor
from core.places import boxes_around
from parcels.models import Assessment, Claim, Parcel, Signal
from parcels.packing import CURVE_POINT, OBSERVATION, unpack_columns


def observed_series(parcel: Parcel) -> dict[str, list]:
    stored = parcel.signals.filter(kind=Signal.NDVI).values_list("observations", flat=True)
    return unpack_columns(stored.first() or b"", OBSERVATION)


def evidence_for(actor: Actor, claim: Claim) -> dict[str, Any]:
    """`claim` comes from `assessed_for`. Other farms' parcels are not named to a farmer."""
    found: dict[str, Any] = {"claimed": None, "suggested": None, "nearest_peers": [], "peers": []}
    found["outliers"] = unpack_columns(
        claim.assessment.outliers if claim.assessment else b"", OBSERVATION
    )
    assessment = claim.assessment
    if assessment is None:
        return found | observed_series(claim.parcel)
    curves = unpack_columns(assessment.curves, CURVE_POINT)
    found |= {"dates": curves["dates"], "ndvi": curves["ndvi"]}
    for band, crop in ("claimed", assessment.crop_group), ("suggested", assessment.suggested_crop):
        mean, std = curves[f"{band}_mean"], curves[f"{band}_std"]
        if any(value is not None for value in mean):
            found[band] = {"crop": crop, "mean": mean, "std": std}
    if actor.role in STAFF:
        others = Parcel.objects.visible_to(actor).filter(season=claim.parcel.season_id)
        found["nearest_peers"] = _nearest_peers(others, assessment)
        found["peers"] = _peers(others, claim, assessment)
    return found


def _nearest_peers(others: QuerySet[Parcel], assessment: Assessment) -> list[dict[str, Any]]:
    peers = others.filter(
        parcel_id__in=assessment.nearest_peers, claim__assessments__run=assessment.run_id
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
    parcel = claim.parcel
    within_reach = Q()
    for box in boxes_around(parcel.longitude, parcel.latitude, assessment.peer_radius_m):
        within_reach |= Q(geometry__bboverlaps=Polygon.from_bbox(box))
    peers = others.filter(
        within_reach,
        claim__assessments__run=assessment.run_id,
        claim__assessments__crop_group=assessment.crop_group,
        claim__assessments__curves__gt=b"",
    )
    if parcel.altitude_m is not None:
        tolerance = assessment.run.settings["altitude_tolerance_m"]
        similar = (parcel.altitude_m - tolerance, parcel.altitude_m + tolerance)
        peers = peers.filter(Q(altitude_m__range=similar) | Q(altitude_m=None))
    distance = Func(
        Func("longitude", "latitude", function="ST_MakePoint", output_field=FloatField()),
        Func(parcel.longitude, parcel.latitude, function="ST_MakePoint"),
        function="ST_DistanceSphere",
    )
    nearest_first = peers.exclude(pk=parcel.pk).order_by(distance, "parcel_id")
    return list(nearest_first.values("id", "longitude", "latitude")[: assessment.peer_count])
