"""What is known of a parcel beyond the register."""

from typing import Any

from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import EVERYONE
from core.api.scoped import VisibleRelation
from parcels.models import Parcel
from parcelwatch.frost.critical import STAGES
from sensors.models import Device, Site
from sensors.sites import describe_site, site_of


class SiteSerializer(serializers.ModelSerializer):
    station = VisibleRelation(
        queryset=Device.objects.filter(kind=Device.Kind.STATION), allow_null=True, required=False
    )
    frost_crop = serializers.ChoiceField(list(STAGES), allow_blank=True, required=False)
    frost_offset_c = serializers.FloatField(
        min_value=-10, max_value=10, required=False, help_text="Negative for a cold hollow."
    )
    rust_values = serializers.DictField(
        child=serializers.FloatField(allow_null=True),
        required=False,
        help_text="`density` (plants/ha), `shade` (%), `ph`, and any other site variable of the "
        "rust scheme. They are merged into those stored; null erases one.",
    )

    class Meta:
        model = Site
        fields = [
            *("station", "frost_crop", "stage", "stage_set_at", "frost_offset_c"),
            *("grows_coffee", "rust_values", "uses_open_meteo"),
        ]


class SiteView(generics.GenericAPIView):
    """It carries over to the parcel with the same id in later seasons."""

    serializer_class = SiteSerializer
    queryset = Parcel.objects.all()
    filter_backends = []
    writers = EVERYONE

    def get_queryset(self) -> Any:
        return Parcel.objects.visible_to(self.request.auth).select_related("season")  # type: ignore[arg-type]

    def get(self, request: Request, pk: int) -> Response:
        return Response(self.get_serializer(site_of(self.get_object())).data)

    def patch(self, request: Any, pk: int) -> Response:
        given = self.get_serializer(data=request.data, partial=True)
        parcel = self.get_object()
        given.is_valid(raise_exception=True)
        site = describe_site(request.auth, parcel, **given.validated_data)
        return Response(self.get_serializer(site).data)
