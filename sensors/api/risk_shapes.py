"""What the API says of a risk, whether it starts from a model or from the index's ids."""

from datetime import datetime
from functools import cache, reduce
from typing import Any

import orjson
from django.contrib.gis.db.models.functions import AsGeoJSON, ForcePolygonCW, Reverse
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from core.api.statements import Statement, array_text, pk_in_slot
from core.wordings import Wording, words
from sensors.api.risk_filters import LEVEL_WORDS
from sensors.index.levels import Span
from sensors.models import Level, Risk
from sensors.risks import public_details
from sensors.wordings import WORDINGS

OUTLASTED = Wording(_("This level of %(name)s lasted beyond that day."), "")
WORD_OF = dict(zip(Level.values, LEVEL_WORDS, strict=True))
NAME = "\0"  # stands for the parcel's id, and PostgreSQL stores it in no text
COLUMNS = {
    "id": "id",
    "parcel": "parcel_id",
    "parcel_id": "parcel__parcel_id",
    "crop": "parcel__claim__crop",
    "holding": "parcel__holding_id",
    "longitude": "parcel__longitude",
    "latitude": "parcel__latitude",
    **{name: name for name in ("kind", "level", "since", "until")},
    "device": "device_id",
    "device_name": "device__name",
    "device_kind": "device__kind",
    **{name: name for name in ("distance_m", "data_at", "details", "wording", "facts")},
    "zone": "device__timezone",
}


class RiskSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    parcel = serializers.IntegerField()
    parcel_id = serializers.CharField()
    crop = serializers.CharField()
    holding = serializers.IntegerField(allow_null=True)
    longitude = serializers.FloatField()
    latitude = serializers.FloatField()
    kind = serializers.ChoiceField(Risk.Kind.choices)
    level = serializers.ChoiceField(LEVEL_WORDS)
    since = serializers.DateTimeField()
    until = serializers.DateTimeField(allow_null=True)
    summary = serializers.CharField()
    advice = serializers.CharField()
    device = serializers.IntegerField(allow_null=True)
    device_name = serializers.CharField(allow_null=True)
    device_kind = serializers.CharField(allow_null=True)
    distance_m = serializers.FloatField(allow_null=True)
    data_at = serializers.DateTimeField(allow_null=True)
    data_age_s = serializers.IntegerField(allow_null=True)
    details = serializers.DictField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        row = {
            name: reduce(lambda held, key: held and getattr(held, key), path.split("__"), instance)
            for name, path in COLUMNS.items()
        }
        row["facts"] = orjson.dumps(row["facts"])
        _describe([row], {instance.pk: instance.shown_level}, getattr(instance, "span_end", None))
        shown = super().to_representation(row)
        if hasattr(instance, "geojson"):
            shown["geometry"] = orjson.loads(instance.geojson)
        return shown


def risks_by_id(
    shown_levels: dict[int, int], span: Span | None, *, geometry: bool = False
) -> list[dict[str, Any]]:
    """As `RiskSerializer` gives them, in the order given. The caller has checked access."""
    names = [*COLUMNS, "geometry"]
    found = _listed(geometry).rows(ids=array_text([*shown_levels])) if shown_levels else []
    by_id = {values[0]: dict(zip(names, values, strict=False)) for values in found}
    rows = [by_id[pk] for pk in shown_levels if pk in by_id]
    for row in rows:
        for name in ("details", "geometry") if geometry else ("details",):
            row[name] = orjson.loads(row[name])
    _describe(rows, shown_levels, span[1] if span else None)
    return rows


@cache
def _listed(geometry: bool) -> Statement:
    as_text = {name: Cast(name, TextField()) for name in ("details", "facts")}
    columns: list[Any] = [*(COLUMNS | as_text).values()]
    if geometry:
        columns.append(AsGeoJSON(Reverse(ForcePolygonCW("parcel__geometry"))))
    risks = Risk.objects.filter(pk_in_slot("ids"))
    return Statement(risks.values_list(*columns), prepared=True)


def _describe(
    rows: list[dict[str, Any]], shown_levels: dict[int, int], span_end: datetime | None
) -> None:
    """Turns rows of `COLUMNS`, whose `facts` are JSON, into what is shown."""
    now = timezone.now()

    @cache  # neighbours mostly share their sentences
    def sentences(key: str | None, facts: str, zone: str | None) -> Wording:
        with timezone.override(zone or "UTC"):
            return words(WORDINGS[key] if key else OUTLASTED, orjson.loads(facts), NAME)

    for row in rows:
        shown_level, key = shown_levels[row["id"]], row.pop("wording")
        is_stale = shown_level != row["level"]
        # A row keeps only its last figures, which must not pass for those of an earlier day.
        is_later = bool(span_end and span_end < (row["until"] or now))
        if is_stale:
            key = "stale"
        elif is_later:
            key, row["data_at"] = None, None
        summary, advice = sentences(key, row.pop("facts"), row.pop("zone"))
        row["summary"] = summary.replace(NAME, row["parcel_id"])
        row["advice"] = advice.replace(NAME, row["parcel_id"])
        row["level"] = WORD_OF[shown_level]
        row["details"] = {} if is_stale or is_later else public_details(row["details"])
        row["data_age_s"] = row["data_at"] and max(int((now - row["data_at"]).total_seconds()), 0)
