"""Inspectors, and a season's quality sample and dashboard."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import STAFF
from core.api.scoped import ScopedViewSet
from core.models import User
from parcels.assignment import inspectors
from parcels.dashboard import dashboard
from parcels.models import Sample
from parcels.sampling import MAX_SEED, MAX_SIZE, draw_sample


class InspectorSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="username")


class InspectorViewSet(ScopedViewSet):
    """The people to whom claims can be assigned."""

    queryset = User.objects.none()
    serializer_class = InspectorSerializer
    ordering = ("username",)

    def get_queryset(self) -> QuerySet:
        return inspectors(self.actor)


class SampleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sample
        fields = ["seed", "size", "population", "drawn_by", "drawn_at"]


class DrawnSampleSerializer(SampleSerializer):
    claims = serializers.SerializerMethodField()

    class Meta(SampleSerializer.Meta):
        fields = [*SampleSerializer.Meta.fields, "claims"]

    def get_claims(self, sample: Sample) -> list[int]:
        return list(sample.members.order_by("pk").values_list("claim", flat=True))


class NewSampleSerializer(serializers.Serializer):
    size = serializers.IntegerField(min_value=1, max_value=MAX_SIZE)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=None, allow_null=True)


class ShareSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    total = serializers.IntegerField()
    value = serializers.FloatField(allow_null=True, help_text="Null while the total is 0.")
    low = serializers.FloatField(allow_null=True, help_text="Wilson's 95% interval.")
    high = serializers.FloatField(allow_null=True)


class ProgressSerializer(serializers.Serializer):
    name = serializers.CharField()
    assigned = serializers.IntegerField()
    open = serializers.IntegerField()
    confirmed = serializers.IntegerField()
    rejected = serializers.IntegerField()


class DashboardSerializer(serializers.Serializer):
    year = serializers.IntegerField(source="season.year")
    lock_date = serializers.DateField(source="season.lock_date", allow_null=True)
    locked = serializers.BooleanField(source="season.locked")
    statuses = serializers.DictField(child=serializers.IntegerField())
    inspectors = ProgressSerializer(many=True)
    unassigned = serializers.IntegerField(help_text="Undecided, and doubtful or in the sample.")
    precision = ShareSerializer(help_text="Rejected, of the decided doubtful claims.")
    miss_rate = ShareSerializer(help_text="Rejected, of the sample's decided consistent claims.")
    not_assessable = ShareSerializer(help_text="Of the claims with a verdict.")
    notices = serializers.DictField(child=serializers.IntegerField())
    sample = SampleSerializer(allow_null=True)
    sample_decided = serializers.IntegerField(allow_null=True)


class WithCasework(ScopedViewSet):
    @action(detail=True, serializer_class=DashboardSerializer)
    def dashboard(self, request: Request, year: str) -> Response:
        """Counts, progress, and the quality of the verdicts. For staff."""
        season = self.get_object()
        if self.actor.role not in STAFF:
            raise PermissionDenied
        return Response(DashboardSerializer(dashboard(self.actor, season)).data)

    @action(detail=True, serializer_class=DrawnSampleSerializer)
    def sample(self, request: Request, year: str) -> Response:
        """The season's quality sample. `claims/?sample=true` lists its claims in full."""
        sample = Sample.objects.visible_to(self.actor).filter(season=self.get_object()).last()
        if sample is None:
            raise NotFound("This season has no sample that you can see.")
        return Response(DrawnSampleSerializer(sample).data)

    @extend_schema(request=NewSampleSerializer, responses={201: DrawnSampleSerializer})
    @sample.mapping.post
    def draw(self, request: Request, year: str) -> Response:
        """Draw the sample, in place of any earlier one. The same seed gives the same claims."""
        sample = draw_sample(self.actor, self.get_object(), **self.validated(NewSampleSerializer))
        return Response(DrawnSampleSerializer(sample).data, status.HTTP_201_CREATED)
