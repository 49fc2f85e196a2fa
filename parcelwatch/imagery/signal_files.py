"""Writes a table of signals day by day, whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from parcelwatch.writers import csv_text

TYPES = {
    "parcel_id": pa.string(),
    "date": pa.date32(),
    "ndvi": pa.float64(),
    "ndvi_std": pa.float64(),
    "pixels": pa.int32(),
    "altitude": pa.float64(),
}


def write_signals(days: Iterable[pd.DataFrame], columns: list[str], draft: Path, path: Path) -> int:
    """Returns the number of rows. `draft` must be on the same disk as `path`."""
    count = 0
    with draft.open("wb") as file:
        if path.suffix.lower() == ".csv":
            file.write(f"{','.join(columns)}\n".encode())
            for day in days:
                file.write(csv_text(day[columns], header=False).encode())
                count += len(day)
        else:
            schema = pa.schema({name: TYPES[name] for name in columns})
            with pq.ParquetWriter(file, schema) as writer:
                for day in days:
                    writer.write_table(pa.Table.from_pandas(day, schema, preserve_index=False))
                    count += len(day)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    return count
