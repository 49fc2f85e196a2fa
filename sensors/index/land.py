"""An organisation's parcels, in an order that keeps neighbours together."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.api.statements import array_text
from core.bulk import Columns, fetch_binary, packing, unpacked
from core.tile_grid import places, z_order

BRANCHES, TIERS = 16, 4
EDGES = {"west": "ST_XMin", "south": "ST_YMin", "east": "ST_XMax", "north": "ST_YMax"}
LAYOUT = {
    "pk": ("int8", "id"),
    "season": ("int8", "season_id"),
    "longitude": ("float8", "longitude"),
    "latitude": ("float8", "latitude"),
} | {edge: ("float4", f"{function}(box)") for edge, function in EDGES.items()}
READ = f"""
    SELECT {packing(LAYOUT)},
           coalesce(crop, '') AS named_crop, string_agg(convert_to(name, 'UTF8'), '\\x00'::bytea)
    FROM ({{}}) AS parcel GROUP BY named_crop
"""
PARCELS = """
    SELECT id, season_id, longitude, latitude, parcel.parcel_id AS name, box2d(geometry) AS box,
           crop
    FROM parcels_parcel AS parcel LEFT JOIN parcels_claim AS claim ON claim.parcel_id = id
    WHERE {} OFFSET 0
"""
ALL = PARCELS.format("season_id IN (SELECT id FROM parcels_season WHERE organisation_id = %s)")
SOME = f"SELECT one.* FROM unnest(%s::int8[]) AS pk, LATERAL ({PARCELS.format('id = pk')}) AS one"


class Land:
    """A parcel's position in the columns is its *row*. `crop` holds values of `crops`."""

    def __init__(self, columns: Columns, crops: dict[str, int]) -> None:
        self.columns, self.crops, self.size = columns, crops, len(columns["pk"])
        self.by_age = np.argsort(columns["pk"]).astype(np.uint32)
        self.sorted_pks = columns["pk"][self.by_age]

    @classmethod
    def read(cls, organisation_id: int) -> Self:
        crops: dict[str, int] = {}
        columns = _read(ALL, organisation_id, crops)
        order = np.argsort(columns["place"])
        return cls({name: column[order] for name, column in columns.items()}, crops)

    def updated(self, pks: NDArray[np.int64]) -> tuple[Self, NDArray[np.int64] | None]:
        """With each parcel's former row, which is -1 for a changed one; or None if none moved."""
        fresh = _read(SOME, array_text(pks.tolist()), self.crops)
        rows = self.rows_of(fresh["pk"])
        if (
            len(rows) == len(pks)
            and (rows >= 0).all()
            and all((self.columns[key][rows] == fresh[key]).all() for key in ("place", *EDGES))
        ):
            for name, column in fresh.items():
                self.columns[name][rows] = column
            return self, None
        kept = np.flatnonzero(~np.isin(self.columns["pk"], pks))
        order = np.argsort(np.append(self.columns["place"][kept], fresh["place"]), kind="stable")
        sources = np.append(kept, self.size + np.arange(len(rows)))[order]
        columns = {name: np.append(self.columns[name], fresh[name])[sources] for name in fresh}
        return type(self)(columns, self.crops), np.where(sources < self.size, sources, -1)

    def rows_of(self, pks: NDArray[np.int64]) -> NDArray[np.int64]:
        """-1 for a parcel that it does not hold."""
        if not self.size:
            return np.full(len(pks), -1)
        at = np.searchsorted(self.sorted_pks, pks).clip(max=self.size - 1)
        return np.where(self.sorted_pks[at] == pks, self.by_age[at].astype(np.int64), -1)

    @cached_property
    def ages(self) -> NDArray[np.uint32]:
        """Each row's position in `by_age`."""
        ages = np.empty(self.size, np.uint32)
        ages[self.by_age] = np.arange(self.size)
        return ages

    @cached_property
    def tiers(self) -> list[list[NDArray[np.float32]]]:
        """The edges of ever smaller boxes. Each holds `BRANCHES` of the next; the last, parcels."""
        tiers = [[self.columns[edge] for edge in EDGES]]
        picks = np.minimum, np.minimum, np.maximum, np.maximum
        while len(tiers) < TIERS:
            starts = np.arange(0, len(tiers[0][0]), BRANCHES)
            edges = zip(picks, tiers[0], strict=True)
            tiers.insert(0, [pick.reduceat(edge, starts) for pick, edge in edges])
        return tiers


def _read(parcels: str, parameter: int | str, crops: dict[str, int]) -> Columns:
    found = fetch_binary(READ.format(parcels), [parameter])
    columns = unpacked(LAYOUT, found)
    names = [names.decode().split("\0") for *_, names in found]
    codes = [crops.setdefault(crop, len(crops)) for *_, crop, _names in found]
    columns["crop"] = np.repeat(np.array(codes, np.int32), np.array([*map(len, names)], int))
    columns["name"] = np.array([name for each in names for name in each], object)
    # Rounding must not shrink a box.
    for edge, outward in zip(EDGES, (-np.inf, -np.inf, np.inf, np.inf), strict=True):
        columns[edge] = np.nextafter(columns[edge], np.float32(outward))
    return columns | {"place": z_order(*places(columns["longitude"], columns["latitude"]))}
