"""What the API says of a parcel, and the one query that reads it with its series."""

from functools import lru_cache
from typing import Any

from django.db.models import BigIntegerField
from django.http import Http404
from rest_framework import serializers

from core.actors import Actor
from core.api.columns import columns_of
from core.api.spatial import WithGeometry
from core.api.statements import Slot, Statement
from parcels.measurements import unpack_measurements
from parcels.models import Parcel

CALLERS_REMEMBERED = 256


class ParcelSerializer(WithGeometry, serializers.ModelSerializer):
    season = serializers.IntegerField(source="season.year")
    crop = serializers.CharField(source="claim.crop")

    class Meta:
        model = Parcel
        fields = [
            "id",
            "parcel_id",
            "season",
            "holding",
            "crop",
            "area_ha",
            "altitude_m",
            "too_small",
            "longitude",
            "latitude",
        ]


class SeriesSerializer(serializers.Serializer):
    dates = serializers.ListField(child=serializers.DateField())
    ndvi = serializers.ListField(child=serializers.FloatField())


class MeasurementsSerializer(SeriesSerializer):
    ndvi_std = serializers.ListField(child=serializers.FloatField(allow_null=True))
    pixels = serializers.ListField(child=serializers.IntegerField(allow_null=True))


class ObservedParcelSerializer(ParcelSerializer):
    signals = MeasurementsSerializer()

    class Meta(ParcelSerializer.Meta):
        fields = [*ParcelSerializer.Meta.fields, "signals"]


COLUMNS = columns_of(ParcelSerializer)


def observed_parcel(actor: Actor, pk: int) -> dict[str, Any]:
    """In the shape of `ObservedParcelSerializer`."""
    rows = _parcel_for_each_signal(actor).rows(pk=pk)
    if not rows:
        raise Http404("No Parcel matches the given query.")
    signals = unpack_measurements({kind: packed for *_, kind, packed in rows if kind})
    return dict(zip(COLUMNS, rows[0], strict=False), signals=signals)


@lru_cache(CALLERS_REMEMBERED)
def _parcel_for_each_signal(actor: Actor) -> Statement:
    parcel = Parcel.objects.visible_to(actor).filter(pk=Slot("pk", BigIntegerField()))
    rows = parcel.values_list(*COLUMNS.values(), "signals__kind", "signals__observations")
    return Statement(rows, prepared=True)
