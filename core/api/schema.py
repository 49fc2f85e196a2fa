"""Tells OpenAPI about our keys, logins and errors."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS

from core.api.idempotency import HEADER, MAX_KEY_LENGTH
from core.api.problems import MEDIA_TYPE

IDEMPOTENCY_KEY = {
    "in": "header",
    "name": HEADER,
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY_LENGTH},
    "description": "A random value, such as a UUID. The same request with the same key gets the "
    "first answer again and changes nothing; another request with it gets 422.",
}
RETRY_AFTER = {"schema": {"type": "integer"}, "description": "Seconds to wait."}


class FaultSerializer(serializers.Serializer):
    detail = serializers.CharField()
    pointer = serializers.CharField()


class ProblemSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # Not declared as attributes, since `errors` is one of a serializer's own.
        return {
            "type": serializers.CharField(),
            "title": serializers.CharField(),
            "status": serializers.IntegerField(),
            "detail": serializers.CharField(),
            "errors": FaultSerializer(many=True, required=False),
        }


class ProblemSchema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            schema = self.resolve_serializer(ProblemSerializer, "response").ref
            operation["responses"]["default"] = {
                "description": "An RFC 9457 problem document.",
                "content": {MEDIA_TYPE: {"schema": schema}},
            }
            operation["responses"]["429"] = operation["responses"]["default"] | {
                "description": "Too many requests.",
                "headers": {"Retry-After": RETRY_AFTER},
            }
            if self.method not in SAFE_METHODS:
                operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
        return operation


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "core.api.access.KeyAuthentication"
    name = "apiKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class LoginScheme(SessionScheme):
    target_class = "core.api.access.LoginAuthentication"
