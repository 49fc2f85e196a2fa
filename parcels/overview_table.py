"""Claims as columns of numbers, and how they are read from the database."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from django.db.models import F, Q, QuerySet
from numpy.typing import NDArray

from core.actors import Actor
from core.bulk import Columns, fetch_binary, packing, unpacked
from core.tile_grid import places
from core.vector_tiles import Integers, Strings
from parcels.models import Claim, Season, Status
from parcels.models.runs import VERDICTS

STATUS_WORDS = Status.values
VERDICT_WORDS = [None, *dict(VERDICTS)]
NOBODY = 0
EDGES = ("west", "south", "east", "north")

LAYOUT = {
    "pk": ("int8", "id"),
    "holding": ("int8", f"COALESCE(farm, {NOBODY})"),
    "assignee": ("int8", f"COALESCE(inspector, {NOBODY})"),
    "sample": ("bool", "sampled"),
    "status": ("int4", f"array_position(ARRAY{STATUS_WORDS}, status::text) - 1"),
    "verdict": ("int4", f"COALESCE(array_position(ARRAY{VERDICT_WORDS[1:]}, verdict::text), 0)"),
    "marker_bits": ("int2", "COALESCE(marker_bits, 0::int2)"),
    "priority": ("float8", "COALESCE(priority, -1)"),
    "longitude": ("float8", "longitude"),
    "latitude": ("float8", "latitude"),
    "box": ("box", "outline"),
    "name_length": ("int4", "octet_length(name)"),
    "names": ("text", "name"),
}


@dataclass(frozen=True)
class ClaimTable:
    """`crop` is a position in `crops`; `name_start` and `name_length` give a slice of `names`."""

    columns: Columns
    names: NDArray[np.uint8]
    crops: list[str]

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self["pk"])

    @classmethod
    def read(cls, season: Season, which: Q, known_crops: list[str]) -> Self:
        """Its `crops` start with `known_crops`."""
        groups = _fetch_by_crop(season, which)
        columns = unpacked(LAYOUT, groups)
        codes = {crop: code for code, crop in enumerate(known_crops)}
        crops = np.array([codes.setdefault(crop, len(codes)) for *_, crop in groups], "u4")
        columns["crop"] = np.repeat(crops, [count for *_, count, _crop in groups])
        names = columns.pop("names")
        columns["name_start"] = _starts(columns["name_length"])
        east, north, west, south = columns.pop("box").reshape(-1, 4).T
        columns |= {"west": west, "south": south, "east": east, "north": north}
        columns["x"], columns["y"] = places(columns.pop("longitude"), columns.pop("latitude"))
        return cls({name: narrowed(column) for name, column in columns.items()}, names, list(codes))

    @classmethod
    def joined(cls, tables: list[Self]) -> Self:
        """The last table must know the crops of the others."""
        names = np.concatenate([table.parcel_ids().data for table in tables])
        columns = {
            name: np.concatenate([table[name] for table in tables]) for name in tables[0].columns
        }
        columns["name_start"] = _starts(columns["name_length"])
        return cls(columns, names, tables[-1].crops)

    def take(self, rows: Integers) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return type(self)(columns, self.names, self.crops)

    def parcel_ids(self) -> Strings:
        lengths = self["name_length"].astype(int)
        return Strings(self.names.take(spans(self["name_start"], lengths)), lengths)

    def urgency(self) -> NDArray[np.uint64]:
        """33 bits that order the claims by status, then by priority, most pressing highest."""
        # Floats from 0 to 1 have 30 bits, which sort as they do.
        priority = np.where(self["priority"] < 0, 0, self["priority"].view("u4") + 1)
        return (len(STATUS_WORDS) - self["status"]).astype("u8") << 30 | priority


def spans(starts: Integers, lengths: Integers) -> Integers:
    """The positions in each of several slices."""
    offsets = starts.astype(int) - _starts(lengths).astype(int)
    return np.repeat(offsets, lengths) + np.arange(lengths.sum())


def narrowed(column: NDArray[Any]) -> NDArray[Any]:
    is_float = column.dtype.kind == "f"
    return column.astype("f4" if is_float else np.min_scalar_type(column.max(initial=0)))


def _starts(lengths: Integers) -> NDArray[np.uint64]:
    return np.cumsum(lengths, dtype="u8") - lengths.astype("u8")


def _fetch_by_crop(season: Season, which: Q) -> list[tuple[Any, ...]]:
    """A row for each crop, with whole columns as its values, so that no claim costs Python time."""
    claims: QuerySet = Claim.objects.assessed_for(Actor.operator(season.organisation))
    rows = claims.filter(which, parcel__season=season).values(
        "crop",
        "sampled",
        "status",
        "verdict",
        id=F("pk"),
        farm=F("parcel__holding"),
        inspector=F("assignee"),
        marker_bits=F("current__marker_bits"),
        priority=F("current__priority"),
        longitude=F("parcel__longitude"),
        latitude=F("parcel__latitude"),
        outline=F("parcel__geometry"),
        name=F("parcel__parcel_id"),
    )
    rows.query.subquery = True  # or else GeoDjango casts the outline to bytes
    selection, parameters = rows.query.sql_with_params()
    statement = f"SELECT {packing(LAYOUT)}, count(*), crop FROM ({selection}) claim GROUP BY crop"
    return fetch_binary(statement, parameters)
