"""The parameters of a request for items."""

from datetime import UTC, date, datetime, time

from rest_framework import serializers

from core.api.paging import MAX_PAGE_SIZE

OPEN_ENDS = ("", "..")


class ItemsQuery(serializers.Serializer):
    # GDAL and QGIS want a whole layer, and small pages would use up a key's rate limit.
    limit = serializers.IntegerField(min_value=1, default=MAX_PAGE_SIZE)
    bbox = serializers.CharField(default="")
    datetime = serializers.CharField(required=False)
    cursor = serializers.CharField(required=False)

    def validate_bbox(self, text: str) -> str:
        """Features have no height, so a box's heights are dropped."""
        edges = text.split(",")
        if len(edges) != 6:
            return text
        for height in edges[2::3]:
            serializers.FloatField().run_validation(height)
        return ",".join(edges[:2] + edges[3:5])

    def validate_datetime(self, text: str) -> tuple:
        return _span(text)


def _span(text: str) -> tuple[datetime, datetime]:
    first, last = text.split("/", 1) if "/" in text else (text, text)
    try:
        start = _moment(date.min.isoformat() if first in OPEN_ENDS else first, time.min)
        end = _moment(date.max.isoformat() if last in OPEN_ENDS else last, time.max)
        if start <= end and not (first in OPEN_ENDS and last in OPEN_ENDS):
            return start, end
    except (ValueError, OverflowError):
        pass
    raise serializers.ValidationError(
        "Give a time such as 2024-05-01T00:00:00Z, or start/end with .. for an open end."
    )


def _moment(text: str, time_of_day: time) -> datetime:
    if "T" not in text.upper():
        return datetime.combine(date.fromisoformat(text), time_of_day, UTC)
    moment = datetime.fromisoformat(text.upper())
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
