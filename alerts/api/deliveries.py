"""The delivery log."""

import django_filters
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import subscribing
from alerts.messages import LINK_SIGNER
from alerts.models import Channel, Delivery
from core.actors import EVERYONE
from core.api.scoped import ScopedViewSet
from parcels.api.filters import IntegerFilter


class AttemptSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    outcome = serializers.CharField()


class DeliverySerializer(serializers.ModelSerializer):
    channel = serializers.ChoiceField(Channel.choices, source="contact.channel")
    event_count = serializers.SerializerMethodField(help_text="0 for a test; a digest has several.")
    attempts = AttemptSerializer(many=True)
    text = serializers.SerializerMethodField(help_text="Only its recipient sees the link in it.")

    class Meta:
        model = Delivery
        fields = [
            *("id", "contact", "channel", "alert", "event_count", "step", "state", "outcome"),
            *("attempts", "subject", "text", "created_at", "due_at", "finished_at"),
        ]

    def get_event_count(self, delivery: Delivery) -> int:
        return len(delivery.event_ids)

    def get_text(self, delivery: Delivery) -> str:
        if subscribing.owns(self.context["request"].auth, delivery.contact):
            return delivery.text
        # Whoever has the link can acknowledge in the recipient's name.
        mark = f"/a/{delivery.pk}{LINK_SIGNER.sep}"
        hidden = _("(a link that only the recipient sees)")
        return "\n".join(hidden if mark in line else line for line in delivery.text.split("\n"))


class DeliveryFilter(django_filters.FilterSet):
    contact = IntegerFilter("contact_id")
    alert = IntegerFilter("alert_id", help_text="Leaves out digests.")
    channel = django_filters.ChoiceFilter("contact__channel", choices=Channel.choices)
    state = django_filters.ChoiceFilter(choices=Delivery.State.choices)
    since = django_filters.IsoDateTimeFilter("created_at", lookup_expr="gte")


class DeliveryViewSet(ScopedViewSet):
    """Messages to your contacts, newest first. Administrators see everyone's."""

    queryset = Delivery.objects.select_related("contact")
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilter
    ordering = ("-pk",)
    writers = EVERYONE

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Send it again, as a new delivery. A webhook's event keeps its id."""
        again = subscribing.replay(self.actor, self.get_object())
        return Response(self.get_serializer(again).data, status.HTTP_202_ACCEPTED)
