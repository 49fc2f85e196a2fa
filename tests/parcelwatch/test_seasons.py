from datetime import date

import pytest

from parcelwatch.seasons import Window, infer_windows, parse_season_start


def span(first, last):
    return date.fromisoformat(first), date.fromisoformat(last)


@pytest.mark.parametrize(
    "dates", [span("2014-09-14", "2015-08-29"), span("2014-08-01", "2015-11-15")]
)
def test_one_season_of_dates_is_kept_whole(dates):
    assert infer_windows({2015: dates}, shared_parcels=False) == {2015: Window(*dates)}


@pytest.mark.parametrize(
    "dates", [span("2013-01-10", "2016-12-20"), span("2018-02-01", "2018-10-01")]
)
def test_other_years_are_not_taken_for_the_season(dates):
    windows = infer_windows({2015: dates}, shared_parcels=False)
    assert windows == {2015: Window(*span("2015-01-01", "2015-12-31"))}


@pytest.mark.parametrize(
    ("dates", "start", "expected"),
    [
        (span("2015-03-01", "2016-10-01"), None, span("2016-01-01", "2016-12-31")),
        (span("2014-09-14", "2016-08-28"), None, span("2015-09-01", "2016-08-31")),
        (span("2015-03-01", "2016-10-01"), (10, 15), span("2015-10-15", "2016-10-14")),
        (span("2014-09-14", "2016-08-28"), (1, 1), span("2016-01-01", "2016-12-31")),
    ],
)
def test_shared_parcels_get_adjoining_years(dates, start, expected):
    windows = infer_windows({2015: dates, 2016: dates}, shared_parcels=True, season_start=start)
    assert windows[2016] == Window(*expected)
    assert (windows[2016].start - windows[2015].end).days == 1


def test_a_season_start_is_a_day_that_every_year_has():
    assert parse_season_start("09-01") == (9, 1)
    with pytest.raises(ValueError, match="day"):
        parse_season_start("02-29")
