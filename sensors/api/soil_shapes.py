"""What is asked and answered about a probe's cycles and schedule."""

from typing import Any

from rest_framework import serializers

from parcelwatch.soil.cycle import Method, Verdict
from sensors.api.reading_shapes import LATEST
from sensors.models import SoilCycle
from sensors.readings import EARLIEST, LARGEST

VERDICTS = [Verdict.VALID.value, Verdict.INVALID.value]
METHODS = [method.value for method in Method]


def _figure() -> serializers.FloatField:
    return serializers.FloatField(allow_null=True)


def _figures() -> serializers.ListField:
    return serializers.ListField(child=_figure(), allow_null=True)


def _moment() -> serializers.DateTimeField:
    return serializers.DateTimeField(allow_null=True)


def _line() -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=LARGEST, allow_null=True)


class CycleSerializer(serializers.ModelSerializer):
    verdict = serializers.SerializerMethodField(help_text="After any correction.")
    found_verdict = serializers.CharField(source="verdict")
    reason = serializers.SerializerMethodField(help_text="Of the found verdict.")
    corrected_by = serializers.CharField(source="correction.made_by", allow_null=True)
    note = serializers.CharField(source="correction.note", allow_null=True)

    class Meta:
        model = SoilCycle
        exclude = ["probe", "correction"]

    def get_verdict(self, cycle: SoilCycle) -> str:
        return (cycle.correction or cycle).verdict

    def get_reason(self, cycle: SoilCycle) -> str:
        from sensors.soil.reports import reason_of  # numba, which few requests need

        return reason_of(cycle)


class CorrectionSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(VERDICTS, allow_null=True, help_text="Null withdraws it.")
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class SoilSettingsSerializer(serializers.Serializer):
    root_depth_cm = serializers.FloatField(min_value=1, max_value=1000, allow_null=True)
    full, refill, wilting = _line(), _line(), _line()
    method = serializers.ChoiceField(METHODS, allow_null=True)

    def validate_method(self, method: str | None) -> str:
        return method or Method.DEFAULT.value


class IrrigationSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    start = serializers.DateTimeField()
    end = serializers.DateTimeField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not EARLIEST <= attrs["start"] <= LATEST:
            raise serializers.ValidationError({"start": "Check the year."})
        return attrs


class SoilAlarmSerializer(serializers.Serializer):
    alarm = serializers.CharField()
    summary = serializers.CharField()
    advice = serializers.CharField()
    facts = serializers.DictField()


class ScheduleSerializer(serializers.Serializer):
    moisture, full, refill = _figure(), _figure(), _figure()
    full_source = serializers.CharField(allow_null=True)
    refill_source = serializers.CharField(allow_null=True)
    measured_at, issued = _moment(), _moment()
    forecast, low, high = _figures(), _figures(), _figures()
    next_irrigation, earliest, latest = _moment(), _moment(), _moment()
    why_unknown = serializers.CharField()
    why_no_cycles = serializers.CharField()
    stale = serializers.BooleanField()
    alarms = SoilAlarmSerializer(many=True)


class ProbeSeriesSerializer(serializers.Serializer):
    times = serializers.ListField(child=serializers.DateTimeField())
    depths_cm = _figures()
    by_depth = serializers.ListField(child=_figures(), help_text="A list for each depth.")
    root = _figures()  # type: ignore[assignment]
    rain = _figures()


class ConfusionSerializer(serializers.Serializer):
    tp, fp, fn, tn, unmatched = (serializers.IntegerField() for _ in range(5))
    precision, recall, accuracy, f1, false_positive_rate = (_figure() for _ in range(5))
