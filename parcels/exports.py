"""Claims as a file, written batch by batch, so that memory does not grow with the register."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyogrio
import xlsxwriter
from django.contrib.gis.db.models.functions import AsWKB
from django.core.exceptions import ValidationError
from django.db.models import QuerySet, Value
from django.db.models.functions import NullIf
from django.utils.translation import gettext as _
from xlsxwriter.worksheet import Worksheet

from parcels.packing import unpack_markers
from parcelwatch.writers import csv_text

BATCH_ROWS = 5_000
EXCEL_MAX_CLAIMS = 1_048_575  # a sheet's rows, less the header
TEXT, WHOLE, REAL = pa.string(), pa.int64(), pa.float64()
COLUMNS = {
    "parcel_id": ("parcel__parcel_id", TEXT),
    "season": ("parcel__season__year", WHOLE),
    "holding_name": ("parcel__holding__name", TEXT),
    "crop": ("crop", TEXT),
    "status": ("status", TEXT),
    "decision": (NullIf("decision", Value("")), TEXT),
    "verdict": ("verdict", TEXT),
    "reason": ("current__reason", TEXT),
    "wrong_probability": ("current__wrong_probability", REAL),
    "suggested_crop": ("current__suggested_crop", TEXT),
    "crop_group": ("current__crop_group", TEXT),
    "similarity": ("current__similarity", REAL),
    "similarity_percentile": ("current__similarity_percentile", REAL),
    "best_hypothesis": ("current__best_hypothesis", TEXT),
    "intra_class_rank": ("current__intra_class_rank", REAL),
    "peer_count": ("current__peer_count", WHOLE),
    "peer_radius_m": ("current__peer_radius_m", REAL),
    "markers": ("current__markers", TEXT),
    "area_ha": ("parcel__area_ha", REAL),
    "longitude": ("parcel__longitude", REAL),
    "latitude": ("parcel__latitude", REAL),
    "claim": ("pk", WHOLE),
    "version": ("version", WHOLE),
    "run": ("current__run", WHOLE),
}


def write_claims(claims: QuerySet, path: Path) -> None:
    """`claims` come from `assessed_for`. The extension of `path` names the format."""
    ordered = claims if claims.ordered else claims.order_by("pk")
    {".csv": _csv, ".xlsx": _excel, ".gpkg": _geopackage}[path.suffix](ordered, path)


def _table(claims: QuerySet, columns: dict) -> pa.RecordBatchReader:
    schema = pa.schema({name: kind for name, (_source, kind) in columns.items()})
    rows = claims.values_list(*(source for source, _kind in columns.values())).iterator(BATCH_ROWS)

    def batches() -> Iterator[pa.RecordBatch]:
        while batch := list(islice(rows, BATCH_ROWS)):
            values: dict = dict(zip(columns, zip(*batch, strict=True), strict=True))
            values["markers"] = [_marker_text(packed) for packed in values["markers"]]
            yield pa.RecordBatch.from_pydict(values, schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _marker_text(packed: bytes | None) -> str | None:
    spans = ("{kind} {first_date}/{last_date}".format(**m) for m in unpack_markers(packed or b""))
    return ", ".join(spans) or None


def _csv(claims: QuerySet, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(COLUMNS) + "\n")
        for batch in _table(claims, COLUMNS):
            file.write(csv_text(batch.to_pandas(integer_object_nulls=True), header=False))


def _excel(claims: QuerySet, path: Path) -> None:
    if (count := claims.count()) > EXCEL_MAX_CLAIMS:
        raise _too_many_for_excel(count)
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet("claims")
        as_text = book.add_format({"num_format": "@"})  # also once someone edits the cell
        for column, (name, (_source, kind)) in enumerate(COLUMNS.items()):
            width = 60 if name == "reason" else max(len(name) + 4, 18 if kind == TEXT else 0)
            sheet.set_column(column, column, width, as_text if kind == TEXT else None)
        sheet.write_row(0, 0, COLUMNS, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 1)
        row = 0
        for batch in _table(claims, COLUMNS):
            for values in zip(*batch.to_pydict().values(), strict=True):
                row += 1
                for column, value in enumerate(values):
                    _write_cell(sheet, row, column, value)
        if row > EXCEL_MAX_CLAIMS:  # an import ended after the count
            raise _too_many_for_excel(row)
        sheet.autofilter(0, 0, row, len(COLUMNS) - 1)


def _too_many_for_excel(count: int) -> ValidationError:
    message = _(
        "An Excel sheet holds %(limit)s claims, and these filters give %(count)s. "
        "Narrow them, or choose CSV or GeoPackage."
    )
    return ValidationError(message % {"limit": EXCEL_MAX_CLAIMS, "count": count})


def _write_cell(sheet: Worksheet, row: int, column: int, value: str | float | None) -> None:
    if not isinstance(value, str):
        if value is not None:
            sheet.write_number(row, column, value)
    elif value.startswith("<r>"):
        # XlsxWriter would copy it into the sheet as XML. In pieces it is escaped.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        sheet.write_string(row, column, value)


def _geopackage(claims: QuerySet, path: Path) -> None:
    pyogrio.write_arrow(
        _table(claims, COLUMNS | {"geometry": (AsWKB("parcel__geometry"), pa.binary())}),
        path,
        layer="claims",
        driver="GPKG",
        geometry_name="geometry",
        geometry_type="Unknown",  # a register may mix points and outlines
        crs="EPSG:4326",
    )
