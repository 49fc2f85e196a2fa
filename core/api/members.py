"""Invitations, members and API keys, for administrators."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import ADMINS
from core.api.scoped import ScopedViewSet, VisibleRelation
from core.invitations import UNUSABLE, Invitation, invitation_for, invite, revoke_invitation
from core.join_page import account_form, join
from core.keys import create_key, revoke_key
from core.members import remove_member, set_role
from core.models import ApiKey, Holding, Membership


class GrantSerializer(serializers.ModelSerializer):
    holding = VisibleRelation(queryset=Holding.objects.all(), allow_null=True, default=None)


class InvitationSerializer(GrantSerializer):
    class Meta:
        model = Invitation
        exclude = ["organisation"]


class IssuedSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="invitation.pk")
    expires_at = serializers.DateTimeField(source="invitation.expires_at")
    link = serializers.URLField(help_text="Shown only in this answer.")
    emailed = serializers.BooleanField()


class AcceptanceSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="The last part of the link.")
    username = serializers.CharField()
    password = serializers.CharField(trim_whitespace=False)
    has_account = serializers.BooleanField(default=False)


class MemberSerializer(GrantSerializer):
    username = serializers.CharField(source="user.username", read_only=True)
    email = serializers.CharField(source="user.email", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "username", "email", "role", "holding"]


class KeySerializer(GrantSerializer):
    class Meta:
        model = ApiKey
        exclude = ["organisation", "digest"]


class NewKeySerializer(KeySerializer):
    secret = serializers.CharField(read_only=True, help_text="Shown only in this answer.")


class InvitationViewSet(ScopedViewSet):
    """Links that make one person a member, newest first. `DELETE` revokes one."""

    queryset = Invitation.objects.all()
    serializer_class = InvitationSerializer
    writers = ADMINS
    ordering = ("-pk",)

    @extend_schema(responses={201: IssuedSerializer})
    def create(self, request: Request) -> Response:
        issued = invite(self.actor, **self.validated(InvitationSerializer))
        return Response(IssuedSerializer(issued).data, HTTPStatus.CREATED)

    def destroy(self, request: Request, pk: str) -> Response:
        revoke_invitation(self.actor, self.get_object())
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(request=AcceptanceSerializer, responses={204: None})
    @action(["POST"], detail=False, authentication_classes=[], permission_classes=[])
    def accept(self, request: Request) -> Response:
        """Join with a new or an existing account. The token stands in for a key."""
        given = self.validated(AcceptanceSerializer)
        invitation = invitation_for(given["token"])
        if invitation is None:
            raise ValidationError({"token": UNUSABLE})
        typed = given | dict.fromkeys(["password1", "password2"], given["password"])
        form = account_form(request._request, typed, has_account=given["has_account"])
        if join(invitation, form) is None:
            raise ValidationError([text for texts in form.errors.values() for text in texts])
        return Response(status=HTTPStatus.NO_CONTENT)


class MemberViewSet(ScopedViewSet):
    """People and their roles. The last administrator can be neither removed nor demoted."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer
    filterset_fields = ["role"]
    writers = ADMINS

    def partial_update(self, request: Request, pk: str) -> Response:
        member = self.get_object()
        given = self.get_serializer(member, request.data, partial=True)
        given.is_valid(raise_exception=True)
        role = given.validated_data.get("role", member.role)
        kept_holding = member.holding if role == member.role else None
        holding = given.validated_data.get("holding", kept_holding)
        return Response(self.get_serializer(set_role(self.actor, member.user, role, holding)).data)

    def destroy(self, request: Request, pk: str) -> Response:
        remove_member(self.actor, self.get_object())
        return Response(status=HTTPStatus.NO_CONTENT)


class KeyViewSet(ScopedViewSet):
    """API keys, newest first. `DELETE` revokes one."""

    queryset = ApiKey.objects.all()
    serializer_class = KeySerializer
    writers = ADMINS
    ordering = ("-pk",)

    @extend_schema(responses={201: NewKeySerializer})
    def create(self, request: Request) -> Response:
        key, secret = create_key(self.actor, **self.validated(KeySerializer))
        answer: dict[str, Any] = self.get_serializer(key).data
        return Response({**answer, "secret": secret}, HTTPStatus.CREATED)

    def destroy(self, request: Request, pk: str) -> Response:
        revoke_key(self.actor, self.get_object())
        return Response(status=HTTPStatus.NO_CONTENT)
