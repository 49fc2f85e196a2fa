"""Runs, and what all jobs share: they are answered with 202 and then done by a worker."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from core.actors import INSPECTORS
from core.api.scoped import ScopedViewSet
from core.api.views import JOB_FIELDS
from core.models import Job
from parcels.api.filters import RunFilter
from parcels.models import Run, Season
from parcels.runs import request_run
from parcelwatch.claims.settings import Preset


class JobViewSet(ScopedViewSet):
    ordering = ("-pk",)
    writers = INSPECTORS

    def accepted(self, job: Job) -> Response:
        location = reverse(f"{self.basename}-detail", [job.pk], request=self.request)
        body = self.get_serializer(job).data
        return Response(body, status.HTTP_202_ACCEPTED, headers={"Location": location})


class RunSerializer(serializers.ModelSerializer):
    season = serializers.IntegerField(source="season.year")
    is_current = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *JOB_FIELDS,
            "season",
            "is_current",
            "preset",
            "until",
            "settings",
            "code_version",
            "inputs",
            "verdict_counts",
        ]

    def get_is_current(self, run: Run) -> bool:
        return run.season.current_run_id == run.pk


class NewRunSerializer(serializers.Serializer):
    season = serializers.IntegerField(default=None, help_text="By default, the latest.")
    preset = serializers.ChoiceField([preset.value for preset in Preset], default="default")
    until = serializers.DateField(default=None, allow_null=True)

    def validate_season(self, year: int | None) -> Season:
        seasons = Season.objects.visible_to(self.context["request"].auth)
        season = (seasons if year is None else seasons.filter(year=year)).first()
        if season is None:
            raise serializers.ValidationError("No such season. Import its parcels first.")
        return season

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A mistyped year would publish a run without evidence, and so empty the queue.
        first, until = attrs["season"].first_observed, attrs["until"]
        if first and until and until < first:
            raise serializers.ValidationError(
                {"until": f"The season's first observation is later, on {first}."}
            )
        return attrs


class RunViewSet(JobViewSet):
    """Scoring runs, newest first. Every import that changes a season starts one by itself."""

    queryset = Run.objects.select_related("season").defer("insight")
    serializer_class = RunSerializer
    filterset_class = RunFilter

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Score a season again. The result becomes its current run."""
        return self.accepted(request_run(self.actor, **self.validated(NewRunSerializer)))


class FindingSerializer(serializers.Serializer):
    row = serializers.IntegerField(allow_null=True)
    severity = serializers.ChoiceField(["error", "warning"])
    cause = serializers.CharField()
