"""Measures the incidence forecast: `python -m benchmarks.rust_incidence CLRI_14D.csv`.

The CATIE table has no dates. Its runs of equal weather are laid 28 days apart, in order, with
a pause wherever a count does not continue the one before. docs/rust-methods.md has the method.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from parcelwatch.rust.learning import backtest, compare
from parcelwatch.rust.rating import rate
from parcelwatch.rust.scheme import default_scheme

STEP = pd.Timedelta(days=28)
CLASS_EDGES_PERCENT = 1, 5, 15, 30, 50


def catie_visits(table: pd.DataFrame) -> pd.DataFrame:
    weather = table.filter(like="14-1")
    run = weather.ne(weather.shift()).any(axis=1).cumsum()
    parcel = table["shade"] * 2 + table["management"]
    before = table.assign(run=run).groupby(parcel).shift()
    broken = (before["run"] == run - 1) & (before["pCLRI"] != table["cCLRI"])
    steps = run + run.map(2 * broken.groupby(run).any().cumsum())
    visits = table.drop(columns="pCLRI").rename(columns={"cCLRI": "incidence"})
    visits = visits.assign(parcel=parcel, date=pd.Timestamp("2000-01-01") + steps * STEP)
    outcomes = visits[["parcel"]].assign(date=visits["date"] + STEP, incidence=table["pCLRI"])
    return pd.concat([visits, outcomes]).drop_duplicates(["parcel", "date"])


def paper_levels(tested: pd.DataFrame) -> np.ndarray:
    """The lowest and highest level. Density, pH and night rain are not in the table."""
    bits = zip(
        tested["given_shade"] == 1,
        tested["given_pre14-1"] * 30 > 120,
        tested["given_hAvg14-1"] > 85,
        strict=True,
    )
    scheme = default_scheme(paper=True)
    ratings = [rate(scheme, f"?{shade:d}?{rain:d}?{humid:d}") for shade, rain, humid in bits]
    return np.array([(rating.level_low, rating.level_high) for rating in ratings])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = pd.read_csv(parser.parse_args().table)
    tested = backtest(catie_visits(table))
    print(pd.Series(compare(tested, pairs=len(table))).to_string())
    seen = np.digitize(tested["outcome"], CLASS_EDGES_PERCENT)
    low, high = paper_levels(tested).T
    middle = (low + high + 1) // 2
    bounds = np.array([0, *CLASS_EDGES_PERCENT, 100])
    forecasts = {
        "learnt": tested["forecast"],
        "persistence": tested["incidence"],
        "paper, middle of its range": (bounds[middle] + bounds[middle + 1]) / 2,
    }
    for name, forecast in forecasts.items():
        off = abs(np.digitize(forecast, CLASS_EDGES_PERCENT) - seen)
        error = abs(forecast - tested["outcome"])
        print(
            f"{name}: MAE {error.mean():.2f}, RMSE {np.sqrt((error**2).mean()):.2f} points; "
            f"right class {(off == 0).mean():.1%}, within one {(off <= 1).mean():.1%}"
        )
    inside = (low <= seen) & (seen <= high)
    print(f"paper's range: {(high - low + 1).mean():.1f} classes wide, holds {inside.mean():.1%}")


if __name__ == "__main__":
    main()
