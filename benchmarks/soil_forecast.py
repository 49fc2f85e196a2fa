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
SETTLED_HOURS = 6


def drying_cases(moisture: pd.Series, lead: int) -> pd.DataFrame:
    """Hours with no rise from six hours before to the lead's end, and a net loss over the lead."""
    extent = moisture.quantile(0.99) - moisture.quantile(0.01)
    calm = moisture - moisture.rolling(12, min_periods=1).min() <= RISE_OF_RANGE * extent
    dry = calm.rolling(lead + SETTLED_HOURS).min().shift(-lead) == 1
    hours = pd.Series(np.arange(len(moisture)), moisture.index)
    slope = moisture.rolling(24).cov(hours) / hours.rolling(24).var()
    cases = pd.DataFrame(
        {"seen": moisture.shift(-lead), "still": moisture, "line": moisture + lead * slope}
    )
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    tables = {}
    for folder in parser.parse_args().folders:
        probes, began = read_probes(folder), time.process_time()
        by_lead = pd.concat(errors(frame) for frame in probes).groupby("lead")
        tables[folder.name] = by_lead.mean().assign(
            hours=by_lead.size(), cpu_s=time.process_time() - began
        )
    table = pd.concat(tables)
    table["of_persistence"] = table.forecast / table.persistence
    table["of_line"] = table.forecast / table.line
    print(table.round(3).to_string())
    # Units differ between data sets, so they are pooled as ratios, each set counting once.
    print(table.groupby("lead")[["of_persistence", "of_line", "coverage"]].mean().round(3))


if __name__ == "__main__":
    main()
