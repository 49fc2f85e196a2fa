"""Who is told of what."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import subscribing
from alerts.api.contacts import NewContactSerializer, OwnedSerializer
from alerts.kinds import Kind, Severity
from alerts.models import Channel, Subscription
from core.actors import EVERYONE
from core.api.areas import AreaField
from core.api.scoped import ScopedViewSet, VisibleRelation
from core.models import Holding

MAX_STEPS, MAX_PARCELS = 10, 1000


class SeverityField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([severity.word for severity in Severity], **options)

    def to_internal_value(self, word: Any) -> Any:
        return Severity[super().to_internal_value(word).upper()]

    def to_representation(self, severity: Any) -> str:
        return Severity(severity).word


class StepsField(serializers.ListField):
    child = serializers.IntegerField(min_value=1)

    def get_attribute(self, subscription: Any) -> Any:
        return [step.contact_id for step in subscription.steps.all()]


class SubscriptionSerializer(OwnedSerializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    kinds = serializers.ListField(
        child=serializers.ChoiceField(Kind.choices), max_length=len(Kind), required=False
    )
    min_severity = SeverityField(required=False)
    parcel_ids = serializers.ListField(
        child=serializers.CharField(max_length=200), max_length=MAX_PARCELS, required=False
    )
    holding = VisibleRelation(queryset=Holding.objects.all(), required=False, allow_null=True)
    holding_name = serializers.CharField(source="holding.name", read_only=True, allow_null=True)
    area = AreaField(required=False, allow_null=True, help_text="A GeoJSON polygon.")
    contacts = StepsField(
        required=False,
        allow_empty=False,
        max_length=MAX_STEPS,
        help_text="The first is told at once, and each later one while nobody has acknowledged.",
    )
    escalate_after_minutes = serializers.IntegerField(min_value=1, max_value=1440, required=False)
    paused = serializers.BooleanField(required=False)
    created_at = serializers.DateTimeField(read_only=True)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        # A misspelt filter would otherwise subscribe to everything.
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(_("No such field: %s.") % ", ".join(unknown[:5]))
        return given


class NewSubscriptionSerializer(SubscriptionSerializer, NewContactSerializer):
    channel = serializers.ChoiceField(
        Channel.choices, required=False, help_text="With `address`, makes the first contact."
    )
    address = serializers.CharField(max_length=2000, required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        given = super().validate(given)
        names = NewContactSerializer().get_fields()
        contact = {name: given.pop(name) for name in names if name in given}
        if not ({"channel", "address"} <= set(contact) if contact else given.get("contacts")):
            raise serializers.ValidationError(_("Give contacts, or a channel and an address."))
        return given | {"new_contact": contact}


class SubscriptionWithSecretSerializer(SubscriptionSerializer):
    secret = serializers.SerializerMethodField(help_text="A new webhook's. It is shown only now.")

    def get_secret(self, subscription: Subscription) -> str | None:
        return self.context.get("secret")


class SubscriptionViewSet(ScopedViewSet):
    """Your subscriptions. An alert must pass every filter that is set."""

    queryset = Subscription.objects.select_related("user", "api_key", "holding").prefetch_related(
        "steps"
    )
    serializer_class = SubscriptionSerializer
    writers = EVERYONE

    @extend_schema(
        request=NewSubscriptionSerializer, responses={201: SubscriptionWithSecretSerializer}
    )
    def create(self, request: Request) -> Response:
        fields, context = self.validated(NewSubscriptionSerializer), self.get_serializer_context()
        with transaction.atomic():
            if new_contact := fields.pop("new_contact"):
                contact = subscribing.add_contact(self.actor, **new_contact)
                fields["contacts"] = [contact.pk, *fields.get("contacts", [])]
                context = {**context, "secret": contact.secrets.get("secret")}
            subscription = subscribing.subscribe(self.actor, **fields)
        answer = SubscriptionWithSecretSerializer(subscription, context=context)
        return Response(answer.data, status.HTTP_201_CREATED)

    def partial_update(self, request: Request, pk: str) -> Response:
        row, changes = self.get_object(), self.validated(SubscriptionSerializer)
        row = subscribing.edit_subscription(self.actor, row, **changes)
        return Response(self.get_serializer(row).data)

    def destroy(self, request: Request, pk: str) -> Response:
        subscribing.unsubscribe(self.actor, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)
