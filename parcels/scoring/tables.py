"""Claims as Arrow tables, whose series stay packed, and the stored form of work in progress."""

import io
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from django.db.models import FilteredRelation, Q, QuerySet

from core import bulk
from parcels.models import Season
from parcels.packing import OBSERVATION, unpack_series
from parcels.training_set import decision_codes
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.crop_groups import CropGroups

# Each column's type, and its path from a claim. Large types may pass 2 GB.
CLAIM_COLUMNS = {
    "claim_id": (pa.int64(), "pk"),
    "claim_version": (pa.int32(), "version"),
    "parcel_id": (pa.large_string(), "parcel__parcel_id"),
    "crop": (pa.large_string(), "crop"),
    "decision": (pa.string(), "decision"),
    "longitude": (pa.float64(), "parcel__longitude"),
    "latitude": (pa.float64(), "parcel__latitude"),
    "altitude_m": (pa.float64(), "parcel__altitude_m"),
    "too_small": (pa.bool_(), "parcel__too_small"),
}
PACKED = pa.large_binary()

Arrays = TypeVar("Arrays")


def signal(kind: str) -> FilteredRelation:
    """A claim's signal of one kind, if it has one."""
    return FilteredRelation("parcel__signals", condition=Q(parcel__signals__kind=kind))


def read_claims(season: Season, claims: QuerySet[Any, Any], **packed: str) -> pa.Table:
    """In the order of their parcels' ids, with each crop as its group.

    `packed` names further columns, each with its path from a claim.
    """
    columns = CLAIM_COLUMNS | {name: (PACKED, path) for name, path in packed.items()}
    rows = bulk.read_rows(claims.values_list(*(path for _, path in columns.values())))
    cells = list(zip(*rows, strict=True)) or [()] * len(columns)
    values: dict[str, Any] = dict(zip(columns, cells, strict=True))
    groups = CropGroups(dict(season.crop_mappings.values_list("crop", "group")))
    values["crop"] = groups.of(np.array(values["crop"], dtype=object))
    schema = pa.schema({name: kind for name, (kind, _) in columns.items()})
    return pa.table(values, schema).sort_by("parcel_id")


def season_claims(table: pa.Table, layout: np.dtype = OBSERVATION) -> SeasonClaims:
    """The table needs a column of packed `observations`."""
    return SeasonClaims(
        parcel_ids=table["parcel_id"].to_numpy(),
        crops=table["crop"].to_numpy(),
        longitude=table["longitude"].to_numpy(),
        latitude=table["latitude"].to_numpy(),
        altitude_m=table["altitude_m"].to_numpy(),
        series=unpack_series(table["observations"].to_numpy().tolist(), layout),
        decisions=decision_codes(table["decision"].to_numpy()),
        too_small=table["too_small"].to_numpy(),
    )


def pack_table(table: pa.Table) -> bytes:
    packed = io.BytesIO()
    with pa.ipc.new_stream(packed, table.schema) as stream:
        stream.write_table(table)
    return packed.getvalue()


def unpack_table(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(packed).read_all()


def pack_arrays(arrays: object) -> bytes:
    """For a dataclass of arrays, of which one is `crops`."""
    packed, columns = io.BytesIO(), vars(arrays)
    np.savez(packed, **columns | {"crops": columns["crops"].astype(str)})
    return packed.getvalue()


def unpack_arrays(packed: bytes, kind: type[Arrays]) -> Arrays:
    columns = dict(np.load(io.BytesIO(packed)))
    return kind(**columns | {"crops": columns["crops"].astype(object)})
