"""Synthetic signals in every layout, format and scale."""

from datetime import date

import openpyxl
import pandas as pd
import pytest

from parcelwatch.errors import InputError
from parcelwatch.readers import signal_layouts, workbooks
from parcelwatch.readers.crop_groups import read_crop_groups
from parcelwatch.readers.signals import read_signals

FEB, MAR = date(2018, 2, 15), date(2018, 3, 2)
LONG = ["parcel_id", "date", "ndvi"]
EXPECTED = [("12", FEB, 0.25), ("12", MAR, -0.5), ("13", FEB, 0.75)]
TABLES = {
    "long": [LONG, [12, FEB, 0.25], [12, MAR, -0.5], [13, FEB, 0.75]],
    "by parcel": [["Date", 12, 13], [FEB, 0.25, 0.75], [MAR, -0.5, None]],
    "scaled": [["parcel_id", FEB, MAR], [12, 2500, -5000], [13, 7500, -32768]],
} | {
    str(first): [
        ["Parcel ID", "crop", first, second],
        [12, "a", 0.25, -0.5],
        [13, "b", 0.75, -9999],
    ]
    for first, second in [
        (FEB, MAR),
        ("ndvi_2018-02-15", "NDVI 2018_03_02"),
        ("X2018.02.15", "20180302_NDVI"),
        ("15/02/2018", "02/03/2018"),
        (43146, 43161),
    ]
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "upload"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return path


def from_text(path, text):
    path.write_text(text)
    return read_signals(path)


@pytest.mark.parametrize("form", ["csv", "excel", "parquet", "memory"])
@pytest.mark.parametrize("layout", TABLES)
def test_every_layout_reads_the_same_in_every_format(path, layout, form, monkeypatch):
    monkeypatch.setattr(signal_layouts, "BATCH_CELLS", 3)
    monkeypatch.setattr(workbooks, "BATCH_CELLS", 3)
    header, *lines = TABLES[layout]
    frame = pd.DataFrame(lines, columns=header)
    if form == "csv":
        path.write_text("NDVI by date\n\n" + frame.to_csv(sep=";", decimal=",", index=False))
    elif form == "excel":
        workbook(path, notes=[["Date", FEB]], data=[[], ["NDVI"], header, [], *lines])
    elif form == "parquet":
        frame.rename(columns=str).to_parquet(path)
    found = read_signals(frame if form == "memory" else path).frame
    assert sorted((r.parcel_id, r.date.date(), r.ndvi) for r in found.itertuples()) == EXPECTED


def test_scaled_deviations_follow_their_dates(path):
    text = "parcel_id,ndvi_std_20180302,ndvi_20180215,ndvi_20180302\na,1250,2500,5000\n"
    assert from_text(path, text).frame["ndvi_std"].fillna(-1).tolist() == [-1, 0.125]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("parcel_id,02/03/2018,04/03/2018\na,0.1,0.2", "row 1.*ambiguous.*YYYY-MM-DD"),
        ("parcel_id,2018-02-03,2018-04-03,15/03/2018\na,0.1,0.2,0.3", "swapped"),
        ("parcel_id,2018-02-15,2018-02-30\na,0.1,0.2", "not a date"),
        ("parcel_id,1 jun 2018,1 août 2018\na,0.1,0.2", "not a date"),
        ("parcel_id,2018-02-15,2018-02-15\na,0.1,0.2", "keep one value"),
        ("parcel_id,2018-02-15\na,25\nb,80", "too small for NDVI multiplied"),
        ("parcel_id,2018-02-15\na,2500\nb,8000\nc,0.5", "row 4.*looks unscaled"),
        ("parcel_id,2018-02-15\na,2500\nb,18000", "row 3.*outside -10,000"),
        ("parcel_id,date,ndvi,ndvi_std\na,2018-02-15,2500,0.1", "ndvi_std is not"),
        ("parcel_id,date,ndvi,ndvi_std\na,2018-02-15,0.25,100", "outside 0 to 1"),
        ("field,date,ndvi_mean\n1,2018-02-15,0.5", "no column 'parcel_id'"),
        ("field,2018-02-15,2018-02-16,2018-02-17\n1,0.5,0.5,0.5", "row 1: [^\n]*--id-column$"),
    ],
)
def test_what_could_be_misread_is_refused(path, text, cause):
    with pytest.raises(InputError, match=cause):
        from_text(path, text)


def test_extracted_signals_name_the_parcels_that_are_too_small(path):
    lines = ["a,2018-02-14,,,0", "a,2018-02-15,0.5,0.1,9", "b,2018-02-15,,,0", "c,2018-02-15,,,4"]
    table = from_text(path, "\n".join(["parcel_id,date,ndvi,ndvi_std,pixels", *lines]))
    assert (table.too_small, table.frame["parcel_id"].tolist()) == ({"b"}, ["a"])


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"a": [[], [], [None, *LONG], [None, 1.234567890123456e17, FEB, 0.5]]}, "row 4.*digits"),
        ({"a": TABLES["long"], "b": TABLES["long"]}, "'a' and 'b' both"),
        ({"a": [["parcel_id", "date", "evi"]]}, "no column 'ndvi'"),
        ({"a": [{"XFD": 1}, *[[1]] * 2_000]}, "cells in a sheet"),
        ({}, "no visible sheet"),
    ],
)
def test_unusable_workbooks(path, sheets, cause):
    with pytest.raises(InputError, match=cause):
        read_signals(workbook(path, **sheets))


def test_the_unzipped_size_is_limited(path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNZIPPED_BYTES", 1_000)
    with pytest.raises(InputError, match="unzipped"):
        read_signals(workbook(path, a=TABLES["long"]))


def test_crop_groups_from_a_workbook(path):
    workbook(path, groups=[["Crop", "Group"], [115, "wheat"]])
    assert read_crop_groups(path).groups == {"115": "wheat"}
