from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcelwatch.errors import InputError
from parcelwatch.readers import cells, delimited, tables
from parcelwatch.readers.signals import read_signals

HEADER = "parcel_id,date,ndvi\n"
CLEAN = HEADER + "007,2018-02-15,0.25\n007,2018-03-02,-0.5\nMüller,2018-02-15,0.75\n"
OBSERVATIONS = [
    ("007", "2018-02-15", 0.25),
    ("007", "2018-03-02", -0.5),
    ("Müller", "2018-02-15", 0.75),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "upload"
        if isinstance(content, pd.DataFrame):
            content.to_parquet(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_signals(path, name="ndvi.csv", **options)

    return read


def observations(table):
    return [(r.parcel_id, f"{r.date:%Y-%m-%d}", r.ndvi) for r in table.frame.itertuples()]


def problems(read, content):
    with pytest.raises(InputError) as raised:
        read(content)
    return [(problem.row, problem.cause) for problem in raised.value.problems]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed letters": CLEAN.replace("ü", "u\u0308"),
    "typeset minus": CLEAN.replace("-0.5", "\u22120.5"),
    "header case": CLEAN.replace(HEADER, "Parcel ID,DATE, Ndvi\n"),
    "title": 'NDVI by date, "2018\n\nsep=,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "ids kept as formulas": CLEAN.replace("007", '="007"'),
    "gaps": CLEAN + "".join(f"007,2018-04-01,{gap}\n" for gap in ["", "NA", "nan", "#N/A", "-"]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    assert observations(read(SAVED_AS[form])) == OBSERVATIONS


@pytest.mark.parametrize("name", ["Laë Vîgü-Roçménâ", "Siro ✅", "Зете", "70 ℃ № 96"])
def test_valid_utf8_is_never_taken_for_another_encoding(read, name):
    assert read(CLEAN.replace("007", name)).frame["parcel_id"][0] == name


def test_accents_survive_beyond_the_sample_and_across_its_end(read, monkeypatch):
    for sample_bytes in range(60, 90, 2):
        monkeypatch.setattr(tables, "SAMPLE_BYTES", sample_bytes)
        monkeypatch.setattr(delimited, "SAMPLE_BYTES", sample_bytes)
        assert observations(read(CLEAN)) == OBSERVATIONS


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("15/02/2018", "02/03/2018"),
        ("2/15/2018", "3/2/2018"),
        ("2/15/18", "3/2/18"),
        ("15.02.18", "2.3.2018"),
        ("2018/02/15", "20180302"),
        ("43146", "43161.75"),
        ("15-Feb-18", "Friday, March 2nd, 2018"),
        ("2018-02-15T23:30:00.5-05:00", "2018-03-02 00:10"),
        ("2/15/2018 10:30:00 AM", "20180302T103021"),
    ],
)
def test_date_spellings(read, first, second):
    content = CLEAN.replace("2018-02-15", f'"{first}"').replace("2018-03-02", f'"{second}"')
    assert observations(read(content)) == OBSERVATIONS


@pytest.mark.parametrize("unclear", ["02/03/2018", "18-02-15"])
def test_an_ambiguous_date_is_refused_with_a_way_out(read, unclear):
    [(row, cause)] = problems(read, f"{HEADER}a,2018-01-01,0.1\na,{unclear},0.2\n")
    assert row == 3
    assert "ambiguous" in cause
    assert "YYYY-MM-DD" in cause


def test_mixed_date_orders_are_refused(read):
    [(row, cause)] = problems(read, HEADER + "a,15/02/2018,0\na,16/02/2018,0\na,02/17/2018,0\n")
    assert row == 4
    assert "unlike the other rows" in cause


@pytest.mark.parametrize(
    "ids",
    [[12, 13], [12.0, 13.0], ["12.0", "13.0"], [Decimal("12.00"), Decimal("13.00")]],
    ids=["integers", "reals", "reals as text", "decimals"],
)
@pytest.mark.parametrize(
    "dates",
    [
        [date(2018, 2, 15)] * 2,
        [20180215] * 2,
        pd.to_datetime(["2018-02-15 00:30", "2018-02-15 23:30"]).tz_localize("Asia/Tashkent"),
    ],
    ids=["dates", "integers", "timestamps"],
)
def test_typed_columns_in_parquet_and_in_memory(read, ids, dates):
    frame = pd.DataFrame({"parcel_id": ids, "date": dates, "ndvi": [0.25, 0.5]})
    expected = [("12", "2018-02-15", 0.25), ("13", "2018-02-15", 0.5)]
    assert observations(read(frame)) == observations(read_signals(frame)) == expected


def test_every_problem_is_listed_by_its_line(read):
    lines = [
        "A title",
        HEADER.strip(),
        "a,2018-02-15,0.5",
        "",
        "a,2018-02-16,0,5",
        "a,2018-02-17,7500",
        "a,2018-02-18,cloud",
        "a,2018-02-30,0.5",
        ",2018-02-19,0.5",
        "a,,0.5",
        "a,2018-02-15,0.6",
        "a,18046,0.6",
        "1.23457E+15,2018-02-15,0.6",
        f"{'x' * 201},2018-02-15,0.6",
    ]
    causes = [
        "4 cells and the header 3",
        "7500 is outside -1 to 1",
        "'cloud' is not a number",
        "'2018-02-30' is not a date",
        "id is empty",
        "date is empty",
        "0.6 on 2018-02-15, but 0.5 in row 3",
        "'18046' is not a date",
        "lost digits",
        "longer than 200",
    ]
    found = problems(read, "\n".join(lines))
    assert [row for row, _ in found] == list(range(5, 15))
    for (_, cause), expected in zip(found, causes, strict=True):
        assert expected in cause


@given(st.lists(st.sampled_from(["row", "row", "", "   ", "# note"]), max_size=80))
def test_rows_keep_their_lines_and_values_across_batches(tmp_path_factory, kinds):
    lines = {
        line: f"p{line % 7},{date.fromordinal(737000 + line)},0.5" if kind == "row" else kind
        for line, kind in enumerate([*kinds, "row"], 2)
    }
    path = tmp_path_factory.mktemp("batches") / "ndvi.csv"
    path.write_text(HEADER + "\n".join(lines.values()) + "\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", 64)
        patch.setattr(cells, "MERGE_AFTER_VALUES", 3)
        frame = read_signals(path).frame
    read_back = {r.row: f"{r.parcel_id},{r.date:%Y-%m-%d},{r.ndvi}" for r in frame.itertuples()}
    assert read_back == {line: text for line, text in lines.items() if text.startswith("p")}


def test_a_stray_quote_cannot_hide_rows(read):
    noted = "parcel_id,date,ndvi,note\na,2018-02-15,0.5,{}\na,2018-02-16,0.5,clear\n"
    assert len(read(noted.format('"haze,\nthen rain"')).frame) == 2
    assert problems(read, noted.format('"haze')) == [
        (2, "a quote opens here and takes in the rows below it")
    ]


@pytest.mark.parametrize("kind", [pa.string_view(), pa.large_string(), pa.binary()])
def test_parquet_text_of_any_type(tmp_path, kind):
    columns = {"parcel_id": pa.array(["007"], kind), "date": ["2018-02-15"], "ndvi": [0.25]}
    pq.write_table(pa.table(columns), tmp_path / "ndvi.parquet")
    assert observations(read_signals(tmp_path / "ndvi.parquet")) == OBSERVATIONS[:1]


def test_a_repeated_row_counts_once(read):
    table = read(CLEAN + " 007,15.02.2018,0.250\n")
    assert observations(table) == OBSERVATIONS
    assert [(warning.row, warning.severity) for warning in table.warnings] == [(5, "warning")]


def test_many_parcels_over_many_years_do_not_collide():
    count = 70_000
    frame = pd.DataFrame({"parcel_id": np.arange(count).repeat(2), "ndvi": 0.5})
    frame["date"] = ["1975-01-01", "2099-01-01"] * count
    assert len(read_signals(frame).frame) == 2 * count


def test_a_thousand_problems_are_listed_and_all_are_counted(read):
    with pytest.raises(InputError, match=r"and 1,490 more") as raised:
        read(HEADER + "a,2018-02-15,5\n" * 1_500)
    assert (len(raised.value.problems), raised.value.total) == (1_000, 1_500)


def test_unknown_parcels_are_listed_with_a_lookalike(read):
    table = read(CLEAN)
    table.require_known(["007", "Müller", "unobserved"])
    with pytest.raises(
        InputError, match=r"ndvi.csv, row 2: .*'007' is unknown; is it '7'"
    ) as raised:
        table.require_known(["7", "Müller"])
    assert [problem.row for problem in raised.value.problems] == [2, 3]


def test_the_id_column_is_the_named_one_or_else_the_usual_one(read):
    assert observations(read(CLEAN.replace("parcel_id", "flik"), id_column="FLIK")) == OBSERVATIONS
    assert observations(read(CLEAN, id_column="FLIK")) == OBSERVATIONS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "file is empty"),
        ("\n\n", "no header"),
        (HEADER, "no NDVI values"),
        (HEADER.strip(), "no NDVI values"),
        ("parcel_id;date;evi\na;2018-02-15;1\n", "no column 'ndvi'; .* 'parcel_id', 'date', 'evi'"),
        ("parcel_id,date,ndvi,ndvi\n", "2 columns are named 'ndvi'"),
        (b"PAR1 cut short", "cannot be read"),
        (b"PK\x03\x04", "Excel"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01", "not text"),
        (pd.DataFrame({"parcel_id": ["a"], "date": ["2018-02-15"], "ndvi": [[0.5]]}), "lists"),
    ],
)
def test_unusable_files(read, content, cause):
    with pytest.raises(InputError, match=f"^ndvi.csv.*{cause}"):
        read(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_signals(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_signals(tmp_path)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_ROWS", "2 rows"), ("MAX_TABLE_BYTES", "limit")])
def test_limits(read, monkeypatch, limit, cause):
    monkeypatch.setattr(tables, limit, 2)
    with pytest.raises(InputError, match=cause):
        read(CLEAN)
