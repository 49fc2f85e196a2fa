"""All that a phone keeps of a holding, in one answer, and acknowledgements that may arrive late."""

from collections import defaultdict
from typing import Any

from django.db.models import F, Max, Q
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.response import Response
from rest_framework.views import APIView

from alerts.api.alert_shapes import AlertSerializer
from alerts.cards import worst_first
from alerts.episodes import acknowledge
from alerts.models import Alert, Notice
from alerts.models.episodes import State
from alerts.payloads import alert_json
from core.actors import EVERYONE, Actor
from core.errors import ConflictError
from core.models import Holding
from parcels.models import Parcel
from sensors.api.risks import RiskSerializer
from sensors.models import Device, Level, Risk
from sensors.rust.coffee import growing_coffee

# A browser keeps about 5 MB for a site.
MAX_PARCELS, MAX_ALERTS, MAX_STATIONS = 500, 500, 20
RISK_FIELDS = ["kind", "level", "summary", "advice", "device_name", "distance_m", "data_at"]


class HoldingStateSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    owner = serializers.CharField(help_text="Tells callers apart.")
    csrf_token = serializers.CharField(allow_null=True, help_text="Void after another login.")
    holding = serializers.CharField()
    parcels = serializers.ListField(child=serializers.DictField(), help_text="Worst first.")
    alerts = serializers.ListField(child=serializers.DictField(), help_text="Worst first.")
    stations = serializers.ListField(child=serializers.DictField())
    truncated = serializers.BooleanField(help_text="There are more parcels or alerts.")


class SeenSerializer(serializers.Serializer):
    peak_severity = serializers.IntegerField(min_value=0, max_value=1000)
    peak_phase = serializers.IntegerField(min_value=0, max_value=1000)


class HoldingStateView(APIView):
    @extend_schema(responses=HoldingStateSerializer)
    def get(self, request: Any) -> Response:
        """A farmer's parcels with their risks, open alerts and notices, and frost stations."""
        actor = request.auth
        if actor.holding_id is None:
            raise PermissionDenied(_("This page is for a farmer's own holding."))
        parcels, alerts = _parcels(actor), _alerts(actor)
        return Response(
            {
                "at": timezone.now(),
                "owner": f"{actor.organisation.pk} {actor.caller}",
                "csrf_token": get_token(request._request) if actor.user else None,
                "holding": Holding.objects.visible_to(actor).get(pk=actor.holding_id).name,
                "parcels": parcels[:MAX_PARCELS],
                "alerts": alerts[:MAX_ALERTS],
                "stations": _stations(actor),
                "truncated": len(parcels) > MAX_PARCELS or len(alerts) > MAX_ALERTS,
            }
        )


class AcknowledgeSeenView(APIView):
    writers = EVERYONE

    @extend_schema(request=SeenSerializer, responses=AlertSerializer)
    def post(self, request: Any, pk: int) -> Response:
        """Acknowledge an alert as it was `seen`. Answers 409 if it has become worse since."""
        alerts, seen = Alert.objects.visible_to(request.auth), SeenSerializer(data=request.data)
        seen.is_valid(raise_exception=True)
        acknowledge(request.auth, alerts.filter(pk=pk, **seen.validated_data))
        alert = get_object_or_404(alerts, pk=pk)
        if alert.state == State.ACTIVE:
            raise ConflictError(_("This alert has become worse since you saw it. Read it again."))
        return Response(alert_json(alert))


def _parcels(actor: Actor) -> list[dict[str, Any]]:
    """Those of the holding's latest season, and any other that has a risk."""
    risks = Risk.objects.visible_to(actor).current()
    own = Parcel.objects.visible_to(actor)
    latest = own.aggregate(year=Max("season__year"))["year"] or 0
    chosen = own.filter(Q(season__year=latest) | Q(pk__in=risks.values("parcel")))
    coffee = set(growing_coffee(actor.organisation.pk, chosen).values_list("pk", flat=True))
    worst = Max("risks__level", filter=Q(risks__until=None), default=Level.UNKNOWN.value)
    ranked = chosen.values("id", "parcel_id", crop=F("claim__crop")).annotate(worst=worst)
    rows = list(ranked.order_by("-worst", "parcel_id")[: MAX_PARCELS + 1])
    shown = risks.filter(parcel__in=[row["id"] for row in rows]).order_by("-level", "kind")
    by_parcel, serializer = defaultdict(list), RiskSerializer()
    for risk in shown.select_related("parcel__claim", "device").defer("parcel__geometry"):
        described = serializer.to_representation(risk)
        kept = {name: described[name] for name in RISK_FIELDS}
        by_parcel[risk.parcel_id].append(kept | {"valid_until": risk.valid_until})
    return [
        {name: row[name] for name in ("id", "parcel_id", "crop")}
        | {"grows_coffee": row["id"] in coffee, "risks": by_parcel[row["id"]]}
        for row in rows
    ]


def _alerts(actor: Actor) -> list[dict[str, Any]]:
    visible = Alert.objects.visible_to(actor).open()
    ranked = worst_first(visible).prefetch_related(None).select_related("parcel")
    notices = Notice.objects.visible_to(actor).filter(alert__in=visible)
    by_alert = {each.alert_id: {"id": each.pk, "answer": each.answer} for each in notices}
    return [
        alert_json(alert)
        | {
            "seen": {"peak_severity": alert.peak_severity, "peak_phase": alert.peak_phase},
            "notice": by_alert.get(alert.pk),
        }
        for alert in ranked.defer("parcel__geometry")[: MAX_ALERTS + 1]
    ]


def _stations(actor: Actor) -> list[Any]:
    """Those that watch the holding for frost and have a model for the phone."""
    frost = Risk.objects.visible_to(actor).filter(kind=Risk.Kind.FROST, until=None)
    stations = Device.objects.visible_to(actor).filter(
        pk__in=frost.values("device"), frost_model__condensed__isnull=False
    )
    rows = stations.values("id", "name", trained_at=F("frost_model__trained_at"))
    return list(rows.order_by("name")[:MAX_STATIONS])
