"""The organisation's own records."""

import django_filters
from rest_framework import serializers

from core.api.scoped import ScopedViewSet
from core.models import AuditEntry, Holding, Job

JOB_FIELDS = [
    "id",
    "state",
    "stage",
    "progress",
    "error",
    "requested_by",
    "created_at",
    "started_at",
    "finished_at",
]


class WorkSerializer(serializers.ModelSerializer):
    type = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["type", *JOB_FIELDS]

    def get_type(self, job: Job) -> str:
        return job.job_type.partition(".")[2]


class HoldingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Holding
        fields = ["id", "name"]


class HoldingFilter(django_filters.FilterSet):
    search = django_filters.CharFilter("name", lookup_expr="icontains")


class HoldingViewSet(ScopedViewSet):
    """Farms, by name."""

    queryset = Holding.objects.all()
    serializer_class = HoldingSerializer
    filterset_class = HoldingFilter
    ordering = ("name",)


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        fields = ["id", "at", "actor", "action", "subject_type", "subject_id", "before", "after"]


class AuditViewSet(ScopedViewSet):
    """Who changed what, newest first."""

    queryset = AuditEntry.objects.all()
    serializer_class = AuditEntrySerializer
    filterset_fields = ["action", "subject_type", "subject_id"]
    ordering = ("-pk",)
