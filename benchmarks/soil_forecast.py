"""Measures the soil forecast on drying spells: `python -m benchmarks.soil_forecast FOLDER...`.

Each folder holds `readings.csv.gz`. Spells come from the readings alone, not from the detector.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

from parcelwatch.soil.backtest import backtest
from parcelwatch.soil.forecast_blend import hourly_root
from parcelwatch.soil.series import probe_series

LEADS = (24, 48)
RISE_OF_RANGE = 0.03
FRESH_HOURS = 12


def drying_cases(moisture: pd.Series, lead: int) -> pd.DataFrame:
    """Hours from which the soil ends drier and never climbs back by more than a ripple."""
    ripple = RISE_OF_RANGE * (moisture.quantile(0.99) - moisture.quantile(0.01))
    ahead = np.column_stack([moisture.shift(-hour) for hour in range(-1, lead + 1)])
    dry = (ahead - np.minimum.accumulate(ahead, axis=1)).max(axis=1) <= ripple
    wetting = moisture - moisture.rolling(6, min_periods=1).min() > ripple
    hours = pd.Series(np.arange(len(moisture)), moisture.index)
    slope = moisture.rolling(24).cov(hours) / hours.rolling(24).var()
    cases = pd.DataFrame(
        {"seen": moisture.shift(-lead), "still": moisture, "line": moisture + lead * slope}
    )
    cases["fresh"] = wetting.rolling(FRESH_HOURS, min_periods=1).max() == 1
    return cases[dry & (cases.seen < cases.still)].dropna()


def errors(frame: pd.DataFrame) -> pd.DataFrame:
    forecasts = backtest(frame, frame.time.min())
    moisture = hourly_root(probe_series(frame))
    cases = pd.concat(
        forecasts[forecasts.lead_hours == lead].join(
            drying_cases(moisture, lead), on="issued", how="inner"
        )
        for lead in LEADS
    )
    return pd.DataFrame(
        {
            "lead": cases.lead_hours,
            "fresh": cases.fresh,
            "forecast": (cases.moisture - cases.seen).abs(),
            "persistence": (cases.still - cases.seen).abs(),
            "line": (cases.line - cases.seen).abs(),
            "coverage": cases.seen.between(cases.low, cases.high),
        }
    )


def read_probes(folder: Path) -> list[pd.DataFrame]:
    readings = pd.read_csv(folder / "readings.csv.gz")
    readings["time"] = pd.to_datetime(readings.time, utc=True)
    return [frame for _, frame in readings.groupby("probe_id")]


def summary(cases: pd.DataFrame) -> pd.DataFrame:
    groups = cases.drop(columns="fresh").groupby(["data", "lead"])
    table = groups.mean().assign(hours=groups.size())
    table["of_persistence"] = table.forecast / table.persistence
    table["of_line"] = table.forecast / table.line
    # Units differ between data sets, so they are pooled as ratios, each set counting once.
    pooled = table.groupby("lead")[["of_persistence", "of_line", "coverage"]].mean()
    return pd.concat([table, pd.concat({"pooled": pooled})]).round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    found = []
    for folder in parser.parse_args().folders:
        probes, began = read_probes(folder), time.process_time()
        found += [errors(frame).assign(data=folder.name) for frame in probes]
        print(f"{folder.name}: {time.process_time() - began:.1f} s of CPU")
    cases = pd.concat(found)
    print("All drying hours", summary(cases).to_string(), sep="\n")
    print("Soon after a wetting", summary(cases[cases.fresh]).to_string(), sep="\n")


if __name__ == "__main__":
    main()
