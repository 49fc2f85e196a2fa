"""What the API says of a claim."""

from typing import Any

from django.conf import settings
from django.utils.translation import get_language
from rest_framework import serializers

from core.actors import STAFF, Actor
from core.api.spatial import WithGeometry
from parcels.models import Decision, Status
from parcels.models.runs import MARKERS, VERDICTS
from parcels.reasons import translated_reason

STAFF_ONLY = (
    "nearest_peers",  # other farms' parcels
    *("sampled", "assignee", "assignee_name"),  # who is being checked
)


def assessed(name: str) -> dict[str, Any]:
    """Options of a field that is null until the claim's present version has been scored."""
    return {"source": f"assessment.{name}", "allow_null": True, "read_only": True}


class MarkerSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(MARKERS)
    first_date = serializers.DateField()
    last_date = serializers.DateField()


class ClaimSerializer(WithGeometry, serializers.Serializer):
    id = serializers.IntegerField(source="pk")
    parcel_id = serializers.CharField(source="parcel.parcel_id")
    crop = serializers.CharField()
    verdict = serializers.ChoiceField(VERDICTS, **assessed("verdict"))
    reason = serializers.CharField(**assessed("reason"))
    wrong_probability = serializers.FloatField(**assessed("wrong_probability"))
    suggested_crop = serializers.CharField(**assessed("suggested_crop"))
    similarity = serializers.FloatField(**assessed("similarity"))
    similarity_percentile = serializers.FloatField(**assessed("similarity_percentile"))
    best_hypothesis = serializers.CharField(**assessed("best_hypothesis"))
    intra_class_rank = serializers.FloatField(**assessed("intra_class_rank"))
    peer_count = serializers.IntegerField(**assessed("peer_count"))
    peer_radius_m = serializers.FloatField(**assessed("peer_radius_m"))
    nearest_peers = serializers.ListField(
        child=serializers.CharField(), **assessed("nearest_peers")
    )
    crop_group = serializers.CharField(**assessed("crop_group"))
    markers = MarkerSerializer(many=True, **assessed("marker_list"))
    status = serializers.ChoiceField(Status.choices)
    decision = serializers.ChoiceField(Decision.choices, allow_null=True)
    version = serializers.IntegerField()
    withdrawn = serializers.BooleanField()
    locked = serializers.BooleanField(source="parcel.season.locked")
    sampled = serializers.BooleanField(allow_null=True)
    assignee = serializers.IntegerField(source="assignee_id", allow_null=True)
    assignee_name = serializers.CharField(source="assignee.username", allow_null=True)
    run = serializers.IntegerField(**assessed("run_id"))
    assessment = serializers.IntegerField(**assessed("pk"))
    season = serializers.IntegerField(source="parcel.season.year")
    holding = serializers.IntegerField(source="parcel.holding_id", allow_null=True)
    holding_name = serializers.CharField(source="parcel.holding.name", allow_null=True)
    area_ha = serializers.FloatField(source="parcel.area_ha", allow_null=True)
    longitude = serializers.FloatField(source="parcel.longitude")
    latitude = serializers.FloatField(source="parcel.latitude")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return fit_to_reader([super().to_representation(instance)], self.context["request"].auth)[0]


def fit_to_reader(rows: list[dict[str, Any]], actor: Actor) -> list[dict[str, Any]]:
    hidden = {} if actor.role in STAFF else dict.fromkeys(STAFF_ONLY)
    translates = get_language() != settings.LANGUAGE_CODE
    for row in rows:
        row.update(hidden, decision=row["decision"] or None)
        if translates and row["reason"]:
            row["reason"] = translated_reason(row["reason"])
    return rows
