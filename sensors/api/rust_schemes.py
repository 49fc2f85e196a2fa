"""The attribute manager: versions of the rust scheme."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import ADMINS, STAFF
from core.api.scoped import ScopedViewSet
from parcelwatch.rust.codebook import propose_codebook
from parcelwatch.rust.scheme import (
    MAX_ACTIVE,
    MAX_ATTRIBUTES,
    Attribute,
    Scheme,
    SchemeError,
    build_scheme,
)
from parcelwatch.rust.separation import least_distance
from sensors.models import RustScheme
from sensors.rust.scheme_changes import activate_scheme, effect_of
from sensors.rust.schemes import DEFAULT_VERSION, scheme_of


class RustAttributeSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    group = serializers.CharField(help_text="site or weather")
    variable = serializers.CharField()
    window = serializers.IntegerField(allow_null=True, default=None, help_text="In days.")
    operator = serializers.CharField(help_text=">, < or >=")
    threshold = serializers.FloatField()
    step = serializers.FloatField(help_text="Values are rounded to it.")
    enabled = serializers.BooleanField(default=True)


class CodewordSerializer(serializers.Serializer):
    word = serializers.CharField(help_text="A 0 or 1 for each enabled attribute, in order.")
    level = serializers.IntegerField()


class RustDraftSerializer(serializers.Serializer):
    attributes = serializers.ListField(child=RustAttributeSerializer(), max_length=MAX_ATTRIBUTES)
    codebook = serializers.ListField(
        child=CodewordSerializer(),
        max_length=2**MAX_ACTIVE,
        allow_null=True,
        default=None,
        help_text="Null takes the proposed full codebook.",
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        attributes = [Attribute(**each) for each in given.pop("attributes")]
        entries = given.pop("codebook")
        words = entries and [(each["word"], each["level"]) for each in entries]
        try:
            return given | {"scheme": build_scheme(attributes, words)}
        except SchemeError as error:
            raise serializers.ValidationError(gettext(error.template) % error.facts) from None


class RustActivationSerializer(RustDraftSerializer):
    based_on = serializers.IntegerField(help_text="The active version; any other gives 409.")
    note = serializers.CharField(max_length=200, allow_blank=True, default="")


class RustMachineSerializer(serializers.Serializer):
    """The bit is 1 when w * (value - centre) / step + b > 0. It only reproduces the threshold."""

    key = serializers.CharField()
    w = serializers.FloatField(source="weight")
    b = serializers.FloatField(source="bias")
    centre = serializers.FloatField()
    step = serializers.FloatField()


class RustTrainedSerializer(serializers.Serializer):
    attributes = RustAttributeSerializer(many=True)
    codebook = CodewordSerializer(many=True)
    is_proposed = serializers.BooleanField(help_text="Whether the codebook is the proposed one.")
    least_distance = serializers.IntegerField(help_text="Between words of different levels.")
    machines = RustMachineSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())


class RustEffectSerializer(serializers.Serializer):
    parcels = serializers.IntegerField(help_text="Those that are rated now.")
    changed = serializers.IntegerField()
    raised = serializers.IntegerField()
    lowered = serializers.IntegerField()
    undetermined = serializers.IntegerField(help_text="Stored values cannot rate these again.")
    unmeasured = serializers.ListField(
        child=serializers.CharField(), help_text="Names of the attributes that they lack."
    )


class RustPreviewSerializer(RustTrainedSerializer):
    effect = RustEffectSerializer()


class RustVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    note = serializers.CharField()
    created_by = serializers.SerializerMethodField(help_text="Empty for farmers.")
    created_at = serializers.DateTimeField(allow_null=True)

    def get_created_by(self, saved: RustScheme) -> str:
        is_staff = self.context["request"].auth.role in STAFF
        return saved.created_by if is_staff else ""


class RustSchemeSerializer(RustTrainedSerializer, RustVersionSerializer):
    pass


def _trained(scheme: Scheme) -> dict[str, Any]:
    return {
        "attributes": scheme.attributes,
        "codebook": [{"word": word, "level": level} for word, level in scheme.codebook.items()],
        "is_proposed": scheme.codebook == propose_codebook(scheme.active),
        "least_distance": least_distance(scheme.codebook),
        "machines": [asdict(machine) | {"key": key} for key, machine in scheme.machines.items()],
        "warnings": [gettext(warning) for warning in scheme.warnings],
    }


@extend_schema(tags=["rust schemes"], responses=RustSchemeSerializer)
class RustSchemeViewSet(ScopedViewSet):
    queryset = RustScheme.objects.all()
    serializer_class = RustVersionSerializer
    parser_classes = [JSONParser]
    lookup_field = "version"
    ordering = ("-version",)
    writers = ADMINS

    @extend_schema(responses=RustVersionSerializer(many=True))
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Saved versions, newest first. Version 0, the built-in one, is not listed."""
        return super().list(request, *args, **kwargs)

    def current(self, request: Request) -> Response:
        """The active version."""
        return self._described(self.get_queryset().order_by("version").last())

    def read(self, request: Request, version: int) -> Response:
        """To restore a version, post it with `based_on`."""
        return self._described(None if version == DEFAULT_VERSION else self.get_object())

    @extend_schema(request=RustDraftSerializer, responses=RustPreviewSerializer)
    def preview(self, request: Request) -> Response:
        """Train a draft, and count the parcels that would change level. Nothing is saved."""
        scheme = self.validated(RustDraftSerializer)["scheme"]
        effect = effect_of(self.actor, scheme)
        counts = vars(effect) | {"unmeasured": sorted(effect.unmeasured)}
        return Response(RustPreviewSerializer(_trained(scheme) | {"effect": counts}).data)

    @extend_schema(request=RustActivationSerializer, responses={201: RustSchemeSerializer})
    def create(self, request: Request) -> Response:
        """Activate a new version. The organisation is then assessed again."""
        saved = activate_scheme(self.actor, **self.validated(RustActivationSerializer))
        return self._described(saved, status.HTTP_201_CREATED)

    def _described(self, saved: RustScheme | None, code: int = status.HTTP_200_OK) -> Response:
        saved = saved or RustScheme(version=DEFAULT_VERSION)
        trained = _trained(scheme_of(self.actor.organisation.pk, saved.version))
        return Response(self.get_serializer(saved).data | RustTrainedSerializer(trained).data, code)


urlpatterns = [
    path("", RustSchemeViewSet.as_view({"get": "list", "post": "create"})),
    path("current/", RustSchemeViewSet.as_view({"get": "current"})),
    path("preview/", RustSchemeViewSet.as_view({"post": "preview"})),
    path("<int:version>/", RustSchemeViewSet.as_view({"get": "read"})),
]
