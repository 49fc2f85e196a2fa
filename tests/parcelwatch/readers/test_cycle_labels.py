from datetime import UTC, datetime

import pytest

from parcelwatch.errors import InputError
from parcelwatch.readers.cycle_labels import read_labels

EXPECTED = [
    (datetime(2024, 5, 3, 10, tzinfo=UTC), True),
    (datetime(2024, 5, 17, 10, tzinfo=UTC), False),
]


def read(tmp_path, text, **options):
    (tmp_path / "labels.csv").write_text(text)
    return read_labels(tmp_path / "labels.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        "time,verdict\n2024-05-03T10:00:00Z,valid\n2024-05-17T10:00:00Z,invalid\n",
        "My labels\n\nTime;Valid\n17/05/2024 12:00;No\n;\n03/05/2024 12:00; Sí\n",
        "start,valid\n2024-05-03 10:00,1\n2024-05-17 10:00,0\n2024-05-20 10:00,\n",
        "date,time,label\n2024-05-03,12:00,TRUE\n2024-05-17,12:00,FALSE\n",
        "probe,time,verdict\n,2024-05-03 12:00,Valid.\n,2024-05-17 12:00,not valid\n",
        "probe,time,valid\na,2024-05-03 12:00,y\nb,2024-05-03 12:00,n\na,2024-05-17 12:00,n\n",
    ],
)
def test_labels_as_people_type_them(tmp_path, text):
    assert read(tmp_path, text, timezone="Europe/Rome").for_probe("a") == EXPECTED


def test_a_date_alone_means_the_cycle_that_runs_as_it_ends(tmp_path):
    table = read(tmp_path, "start,valid\n2024-05-03,yes\n", timezone="UTC")
    assert table.for_probe("a") == [(datetime(2024, 5, 3, 23, 59, 59, tzinfo=UTC), True)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "holds no"),
        ("2024-05-03T10:00Z,maybe", "row 2: the verdict 'maybe'"),
        ("soon,valid", "row 2: the time 'soon'"),
        ("2024-05-03 10:00,valid", "no time zone"),
        ("03/05/2024 10:00Z,valid", "do not settle"),
        ("2024-05-03T10:00Z,yes\n2024-05-03T10:00Z,no", "row 3: an earlier row"),
    ],
)
def test_bad_labels_are_refused_with_their_cause(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"time,verdict\n{rows}\n")
