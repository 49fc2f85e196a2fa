"""Where people and programs are reached."""

from functools import cache
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.conf import settings
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alerts import subscribing
from alerts.api.deliveries import DeliverySerializer
from alerts.models import Channel, Contact, Subscription
from core.actors import EVERYONE
from core.api.scoped import ScopedViewSet

time_zones = cache(available_timezones)


class OwnedSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    owner = serializers.SerializerMethodField()
    mine = serializers.SerializerMethodField()

    def get_owner(self, row: Contact | Subscription) -> str:
        return str(row.user or row.api_key)

    def get_mine(self, row: Contact | Subscription) -> bool:
        return subscribing.owns(self.context["request"].auth, row)


class ContactChoiceSerializer(OwnedSerializer):
    channel = serializers.ChoiceField(Channel.choices)
    enabled = serializers.SerializerMethodField()

    def get_enabled(self, contact: Contact) -> bool:
        return not contact.disabled_because


class PreferencesSerializer(serializers.Serializer):
    language = serializers.ChoiceField(settings.LANGUAGES, required=False)
    timezone = serializers.CharField(required=False, help_text="Such as Europe/Madrid.")
    quiet_from = serializers.TimeField(required=False, allow_null=True)
    quiet_until = serializers.TimeField(required=False, allow_null=True)

    def validate_timezone(self, name: str) -> str:
        if name not in time_zones():
            raise serializers.ValidationError(_("Name a time zone, such as Europe/Madrid."))
        return name


class ContactSerializer(ContactChoiceSerializer, PreferencesSerializer):
    address = serializers.SerializerMethodField(help_text="Others see only the host of a URL.")
    disabled_because = serializers.CharField()
    created_at = serializers.DateTimeField()

    def get_address(self, contact: Contact) -> str:
        # The rest of such an address is often what grants the right to post to it.
        is_foreign_hook = contact.channel == Channel.WEBHOOK and not self.get_mine(contact)
        if is_foreign_hook or contact.channel == Channel.PUSH:
            return urlsplit(contact.address).hostname or ""
        return contact.address


class ContactWithSecretSerializer(ContactSerializer):
    secret = serializers.CharField(
        source="secrets.secret", allow_null=True, help_text="A webhook's. It is shown only now."
    )


class NewContactSerializer(PreferencesSerializer):
    channel = serializers.ChoiceField(Channel.choices)
    address = serializers.CharField(max_length=2000)
    keys = serializers.DictField(
        child=serializers.CharField(max_length=200),
        required=False,
        help_text="For push: the browser's `p256dh` and `auth`.",
    )


class ContactChangeSerializer(PreferencesSerializer):
    def validate(self, changes: dict[str, Any]) -> dict[str, Any]:
        if {"address", "channel"} & set(self.initial_data):
            raise serializers.ValidationError(_("For another address, add another contact."))
        return changes


class ReplayedSerializer(serializers.Serializer):
    queued = serializers.IntegerField()
    left = serializers.IntegerField(help_text="Ask again for these.")


class ContactViewSet(ScopedViewSet):
    """Your contacts. Administrators see everyone's."""

    queryset = Contact.objects.filter(removed_at=None).select_related("user", "api_key")
    serializer_class = ContactSerializer
    filterset_fields = ["channel"]
    writers = EVERYONE

    @extend_schema(request=NewContactSerializer, responses={201: ContactWithSecretSerializer})
    def create(self, request: Request) -> Response:
        contact = subscribing.add_contact(self.actor, **self.validated(NewContactSerializer))
        return self._answer(ContactWithSecretSerializer, contact, status.HTTP_201_CREATED)

    @extend_schema(request=ContactChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        contact, changes = self.get_object(), self.validated(ContactChangeSerializer)
        contact = subscribing.edit_contact(self.actor, contact, **changes)
        return self._answer(ContactSerializer, contact)

    def destroy(self, request: Request, pk: str) -> Response:
        """It leaves every subscription. Its deliveries stay in the log."""
        subscribing.remove_contact(self.actor, self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses=ContactChoiceSerializer(many=True))
    @action(detail=False, serializer_class=ContactChoiceSerializer)
    def choices(self, request: Request) -> Response:
        """The contacts that your subscriptions may name, without their addresses."""
        rows = subscribing.choosable_contacts(self.actor).select_related("user", "api_key")
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def enable(self, request: Request, pk: str) -> Response:
        """Use an address again that was switched off because it was dead."""
        contact = subscribing.edit_contact(self.actor, self.get_object(), disabled_because="")
        return self._answer(ContactSerializer, contact)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Send a test message. Its delivery shows the outcome."""
        delivery = subscribing.send_test(self.actor, self.get_object())
        return self._answer(DeliverySerializer, delivery, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses=ContactWithSecretSerializer)
    @action(detail=True, methods=["post"])
    def rotate(self, request: Request, pk: str) -> Response:
        """Give a webhook a new secret."""
        contact = subscribing.rotate_secret(self.actor, self.get_object())
        return self._answer(ContactWithSecretSerializer, contact)

    @extend_schema(request=None, responses={202: ReplayedSerializer})
    @action(detail=True, methods=["post"])
    def replay(self, request: Request, pk: str) -> Response:
        """Send again every failed message that has not been replayed."""
        queued, left = subscribing.replay_failed(self.actor, self.get_object())
        return Response({"queued": queued, "left": left}, status.HTTP_202_ACCEPTED)

    def _answer(self, form: type[serializers.Serializer], row: Any, code: int = 200) -> Response:
        return Response(form(row, context=self.get_serializer_context()).data, code)
