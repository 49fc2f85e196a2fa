"""Finds the parcels around one parcel."""

from typing import Any

from django.contrib.gis.geos import Polygon
from django.db.models import FloatField, Func, Q, QuerySet

from core.places import boxes_around
from parcels.models import Parcel

SPHERE_MARGIN = 1.01  # a distance on the sphere is within 0.6 % of that on the ellipsoid


def nearest_first(
    parcels: QuerySet[Parcel, Any], parcel: Parcel, radius_m: float, altitude_tolerance_m: float
) -> QuerySet[Parcel, Any]:
    """The other `parcels` at a similar altitude, within the radius or just beyond it."""
    radius_m *= SPHERE_MARGIN
    within_reach = Q()
    for box in boxes_around(parcel.longitude, parcel.latitude, radius_m):
        within_reach |= Q(geometry__bboverlaps=Polygon.from_bbox(box))
    others = parcels.filter(within_reach).exclude(pk=parcel.pk)
    if parcel.altitude_m is not None:
        lowest, highest = (parcel.altitude_m + side * altitude_tolerance_m for side in (-1, 1))
        others = others.filter(Q(altitude_m__range=(lowest, highest)) | Q(altitude_m=None))
    distance = Func(
        Func("longitude", "latitude", function="ST_MakePoint", output_field=FloatField()),
        Func(parcel.longitude, parcel.latitude, function="ST_MakePoint"),
        function="ST_DistanceSphere",
        output_field=FloatField(),
    )
    near = others.alias(distance_m=distance).filter(distance_m__lte=radius_m)
    return near.order_by("distance_m", "parcel_id")
