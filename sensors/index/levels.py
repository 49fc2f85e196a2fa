"""Each parcel's risk of each kind, at present or on one day, read only once it is asked for."""

from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Case, IntegerField, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from core.api.statements import array_text
from core.bulk import Columns, fetch_binary, packing, unpacked
from sensors.index.land import Land
from sensors.models import Level, Risk

Rows = slice | NDArray[np.int64]
Span = tuple[datetime, datetime]

KINDS = Risk.Kind.values
ID_BITS = 56
# With more to read than this, one pass over the organisation is quicker than a search for each.
MAX_SEARCHES = 200_000
RUST_LEVELS = "level_low", "level_high"
LAYOUT = {
    "parcel": ("int8", "parcel"),
    "id": ("int8", "id"),
    "kind": ("int2", f"array_position(ARRAY{KINDS}, kind::text) - 1"),
    "level": ("int2", "level"),
    "urgency": ("int2", "urgency + 1"),
    "device": ("int8", "coalesce(device, 0)"),
    "valid_until": ("float8", "coalesce(date_part('epoch', valid_until), 'infinity')"),
} | {name: ("int2", f"coalesce({name} + 1, 0)") for name in RUST_LEVELS}
KEPT = {"position": "i8", "device": "i8"} | dict.fromkeys(("urgency", *RUST_LEVELS), "u1")


class Levels:
    """`kinds` holds columns in the order of the land. Zero means none in each of them.

    `position` is that in the list of risks; `urgency` and the rust levels are one too high.
    """

    def __init__(self, organisation_id: int, span: Span | None, size: int) -> None:
        self.organisation_id, self.span = organisation_id, span
        self.kinds: dict[str, Columns] = {}
        self.good_until = np.zeros(size)  # when one of the parcel's risks turns stale

    def forget(self, rows: Rows) -> None:
        self.good_until[rows] = 0

    def rearrange(self, sources: NDArray[np.int64]) -> None:
        """As `Land.updated` gives them."""
        self.good_until = np.append(self.good_until, 0)[sources]
        for columns in self.kinds.values():
            columns |= {name: column.take(sources, mode="clip") for name, column in columns.items()}

    def refresh(self, land: Land, rows: Rows, wanted: NDArray[np.bool_]) -> None:
        """Reads those of the `wanted` rows that are new, changed or newly stale."""
        now = timezone.now().timestamp()
        due = np.flatnonzero(wanted & (self.good_until[rows] < now))
        if not len(due):
            return
        if len(due) > MAX_SEARCHES:
            due = np.arange(land.size)
            found = self._read(Risk.objects.filter(organisation=self.organisation_id))
        else:
            due = due if isinstance(rows, slice) else rows[due]
            own = Risk.objects.filter(parcel=RawSQL("wanted", []))
            found = self._read(own, np.sort(land.columns["pk"][due]))
        found["row"] = land.rows_of(found["parcel"])
        found["position"] = position_of(found["level"].astype(np.int64), found["id"])
        # The last to be written stays: as in `worst_of_each`, the most urgent, and then the latest.
        order = np.argsort(found["urgency"].astype(np.int64) << ID_BITS | found["id"])
        order = order[found["row"][order] >= 0]  # a newer parcel is read when the land gains it
        for columns in self.kinds.values():
            for column in columns.values():
                column[due] = 0
        for code in np.unique(found["kind"]).tolist():
            if KINDS[code] not in self.kinds:
                self.kinds[KINDS[code]] = {name: np.zeros(land.size, KEPT[name]) for name in KEPT}
            of_kind = order[found["kind"][order] == code]
            for name, column in self.kinds[KINDS[code]].items():
                column[found["row"][of_kind]] = found[name][of_kind]
        fresh = order[found["valid_until"][order] >= now]
        self.good_until[due] = np.inf
        np.minimum.at(self.good_until, found["row"][fresh], found["valid_until"][fresh])

    def _read(self, risks: Any, parcel_ids: NDArray[np.int64] | None = None) -> Columns:
        rows = (risks.during(*self.span) if self.span else risks.current()).values(
            *("parcel", "id", "kind", "level", "urgency", "device", "valid_until"),
            **{name: rust_level(name, self.span) for name in RUST_LEVELS},
        )
        selection, parameters = rows.query.sql_with_params()
        source = f"({selection} OFFSET 0) AS risk"  # which also keeps the planner to the index
        if parcel_ids is not None:
            source = f"unnest(%s::int8[]) AS wanted, LATERAL {source}"
            parameters = array_text(parcel_ids.tolist()), *parameters
        return unpacked(LAYOUT, fetch_binary(f"SELECT {packing(LAYOUT)} FROM {source}", parameters))


def rust_level(name: str, span: Span | None) -> Case:
    """A row's figures are its latest, which may be stale, or not those of the day asked for."""
    figure = Cast(Value(None) if span else KT(f"details__{name}"), IntegerField())
    return Case(
        When(valid_until__lt=timezone.now(), then=None),
        When(kind=Risk.Kind.RUST, then=figure),
        output_field=IntegerField(),
    )


def position_of(level: Any, pk: Any) -> Any:
    return (Level.ALARM.value - level) << ID_BITS | pk


def level_at(position: int) -> int:
    return Level.ALARM.value - (position >> ID_BITS)


def id_at(positions: Any) -> Any:
    return positions & (1 << ID_BITS) - 1
