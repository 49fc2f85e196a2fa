"""Stores what was found about claims."""

import numpy as np
import pyarrow as pa

from core import bulk
from parcels.models import Assessment
from parcels.packing import marker_bits, pack_curves
from parcelwatch.claims.findings import TileFindings

COLUMNS = {
    "run_id": "int8",
    "amendment": "bool",
    "claim_id": "int8",
    "claim_version": "int4",
    "crop_group": "varchar",
    "verdict": "varchar",
    "reason": "text",
    "wrong_probability": "float8",
    "priority": "float8",
    "suggested_crop": "varchar",
    "similarity": "float8",
    "similarity_percentile": "float8",
    "best_hypothesis": "varchar",
    "intra_class_rank": "float8",
    "peer_count": "int4",
    "peer_radius_m": "float8",
    "nearest_peers": "text[]",
    "marker_bits": "int2",
    "curves": "bytea",
    "outliers": "bytea",
    "markers": "bytea",
}
CARRIED_OVER = ("claim_id", "claim_version", "outliers", "markers")


def store_assessments(
    run_id: int, claims: pa.Table, found: TileFindings, *, amendment: bool = False
) -> None:
    """`claims` has a row for each of the findings', with the columns `CARRIED_OVER`."""
    carried = {name: claims[name].to_numpy() for name in CARRIED_OVER}
    table = found.table.assign(
        **carried,
        run_id=run_id,
        amendment=amendment,
        crop_group=found.table["crop"],
        priority=found.table["wrong_probability"].fillna(-1),
        nearest_peers=found.table["nearest_peers"].map(list),
        marker_bits=marker_bits(carried["markers"].tolist()),
        curves=np.array(list(pack_curves(found)), dtype=object),
    )
    bulk.copy_rows(Assessment._meta.db_table, COLUMNS, bulk.frame_rows(table[list(COLUMNS)]))
