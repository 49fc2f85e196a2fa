"""Adds a parcel, or changes its outline."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from core.actors import STAFF
from core.api.areas import AreaField
from core.api.scoped import VisibleRelation
from core.models import Holding
from parcelwatch.errors import InputError


class ParcelChangeSerializer(serializers.Serializer):
    geometry = AreaField(required=False)
    holding = VisibleRelation(queryset=Holding.objects.all(), required=False)
    altitude_m = serializers.FloatField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "This cannot be set here."))
        return attrs


class NewParcelSerializer(ParcelChangeSerializer):
    parcel_id = serializers.CharField(max_length=200)
    geometry = AreaField()
    crop = serializers.CharField(max_length=200, required=False, allow_blank=True)
    season = serializers.IntegerField(
        min_value=0, max_value=9999, required=False, help_text="By default, the latest."
    )


@contextmanager
def _as_bad_request() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise serializers.ValidationError([each.cause for each in error.problems]) from None


class WithDrawing:
    writers = STAFF

    @extend_schema(request=NewParcelSerializer)
    def create(self: Any, request: Request) -> Response:
        """Checked and stored as a row of an import is. The answer adds `warnings`."""
        from parcels.drawing import add_parcel  # pandas, which few requests need

        with _as_bad_request():
            parcel, warnings = add_parcel(self.actor, **self.validated(NewParcelSerializer))
        location = reverse("parcel-detail", [parcel.pk], request=request)
        body = {**self.get_serializer(parcel).data, "warnings": warnings}
        return Response(body, status.HTTP_201_CREATED, headers={"Location": location})

    @extend_schema(request=ParcelChangeSerializer)
    def partial_update(self: Any, request: Request, pk: str) -> Response:
        """A new outline makes a new version of the claim. The answer adds `warnings`."""
        from parcels.drawing import change_parcel

        parcel, changes = self.get_object(), self.validated(ParcelChangeSerializer)
        with _as_bad_request():
            warnings = change_parcel(self.actor, parcel, **changes)
        return Response({**self.get_serializer(self.get_object()).data, "warnings": warnings})
