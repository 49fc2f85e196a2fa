"""How far conditions favour coffee rust on a parcel. It is never a diagnosis."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from parcels.models import Parcel
from sensors.api.risk_filters import LEVEL_WORDS
from sensors.models import Risk


def _rows(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help_text)


class RustTodaySerializer(serializers.Serializer):
    parcel = serializers.IntegerField()
    parcel_id = serializers.CharField()
    level = serializers.ChoiceField(LEVEL_WORDS)
    stale = serializers.BooleanField(help_text="If so, the figures are not today's.")
    level_low = serializers.IntegerField(help_text="From 0, None, to 5, Very High.")
    level_high = serializers.IntegerField()
    level_low_name = serializers.CharField()
    level_high_name = serializers.CharField()
    summary = serializers.CharField()
    advice = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField())
    word = serializers.CharField(help_text="A bit for each attribute, with ? for unknown.")
    bits = _rows("Each attribute's name, rule, `value`, `bit` and `origin`.")
    missing = serializers.ListField(child=serializers.CharField())
    distance = serializers.IntegerField(help_text="Hamming distance to the nearest codeword.")
    tied = serializers.BooleanField()
    version = serializers.IntegerField()
    remedies = _rows("Site attributes whose change would lower the level, and to what.")
    infection_low = serializers.FloatField(allow_null=True)
    infection_high = serializers.FloatField(allow_null=True)
    wetness = serializers.CharField(allow_null=True, help_text="`measured` or `estimated`.")
    symptoms_on = serializers.DateField(allow_null=True)
    station = serializers.IntegerField(allow_null=True)
    station_name = serializers.CharField(allow_null=True)
    distance_m = serializers.FloatField(allow_null=True)
    data_at = serializers.DateTimeField(allow_null=True)
    valid_until = serializers.DateTimeField()


class RustSeasonQuery(serializers.Serializer):
    since = serializers.DateField(
        required=False, help_text="90 days ago if absent, and never more than 366."
    )


class RustSeasonSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    timezone = serializers.CharField()
    days = _rows("Levels, wet hours, infection index, rain and temperature, by local `date`.")
    history = _rows("The levels as they were given, each with its scheme's `version`.")


def _parcel(request: Any, pk: int) -> Parcel:
    return get_object_or_404(Parcel.objects.visible_to(request.auth), pk=pk)


class RustTodayView(APIView):
    @extend_schema(responses=RustTodaySerializer)
    def get(self, request: Request, pk: int) -> Response:
        """Today's rating, with its reasons."""
        from sensors.rust.reports import today_json  # pandas, which few requests need

        risks = Risk.objects.current().filter(parcel=_parcel(request, pk), kind=Risk.Kind.RUST)
        if (risk := risks.first()) is None:
            raise NotFound(_("This parcel has no rust rating. Only coffee parcels get one."))
        return Response(today_json(risk))


class RustSeasonView(APIView):
    @extend_schema(parameters=[RustSeasonQuery], responses=RustSeasonSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A row a day, rated afresh by the active scheme and the present site values."""
        from sensors.rust.reports import season_json

        parcel, query = _parcel(request, pk), RustSeasonQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        return Response(season_json(parcel, query.validated_data.get("since")))
