"""What is asked and answered about readings."""

from datetime import UTC, datetime
from typing import Any

from django.core import signing
from rest_framework import serializers

from core.api.paging import MAX_PAGE_SIZE, PAGE_SIZE
from parcelwatch.weather.variables import VARIABLES
from sensors.readings import EARLIEST

CURSOR_SALT = "sensors.readings"
LATEST = datetime(2200, 1, 1, tzinfo=UTC)


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        # In a query, an offset's unescaped plus arrives as a space.
        date, mark, time = value.partition("T")
        moment = super().to_internal_value(date + mark + time.replace(" ", "+"))
        return min(max(moment, EARLIEST), LATEST)


class SpanRequest(serializers.Serializer):
    since = Moment(required=False, help_text="Included. UTC, unless it has an offset.")
    until = Moment(required=False, help_text="Included.")


class ReadingsRequest(SpanRequest):
    step = serializers.ChoiceField(
        ["hour"], required=False, help_text="Hourly values, without the marked readings."
    )
    cursor = serializers.CharField(required=False)
    page_size = serializers.IntegerField(
        min_value=1, default=PAGE_SIZE, help_text=f"In times or hours; {MAX_PAGE_SIZE} at most."
    )

    def validate_cursor(self, cursor: str) -> datetime:
        try:
            return datetime.fromisoformat(signing.loads(cursor, salt=CURSOR_SALT))
        except signing.BadSignature:
            raise serializers.ValidationError("Not a cursor of this list.") from None


class ReadingRowSerializer(serializers.Serializer):
    time = serializers.DateTimeField(help_text="With an offset.")
    quality = serializers.DictField(
        child=serializers.CharField(),
        read_only=True,
        default=dict,
        help_text="A station's marked variables: `out_of_range`, `spike` or `stuck`.",
    )

    def get_fields(self) -> dict[str, Any]:
        notes = {name: variable.unit for name, variable in VARIABLES.items()}
        notes |= dict.fromkeys(["depth_cm", "moisture"], "For probes.")
        return super().get_fields() | {
            name: serializers.FloatField(required=False, allow_null=True, help_text=note)
            for name, note in notes.items()
        }


class ReadingPageSerializer(serializers.Serializer):
    results = ReadingRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class BatchSerializer(serializers.Serializer):
    readings = ReadingRowSerializer(many=True)


class RowResultSerializer(serializers.Serializer):
    index = serializers.IntegerField(help_text="In the batch, from 0.")
    status = serializers.CharField(help_text="`added`, `changed`, `unchanged` or `refused`.")
    cause = serializers.CharField(allow_null=True)


class BatchResultSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    refused = serializers.IntegerField()
    ignored_fields = serializers.ListField(child=serializers.CharField())
    results = RowResultSerializer(many=True)


class GapSerializer(serializers.Serializer):
    start = serializers.DateTimeField()
    end = serializers.DateTimeField()


class GapsSerializer(serializers.Serializer):
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()
    results = GapSerializer(many=True)
