"""The forecasts that would have been issued at every hour, each from the readings until then."""

from datetime import datetime

import numpy as np
import pandas as pd

from parcelwatch.soil.forecast import FEWEST_HOURS
from parcelwatch.soil.forecast_blend import dry_forecasts, hourly_root
from parcelwatch.soil.forecast_kernels import LEADS
from parcelwatch.soil.series import probe_series


def backtest(
    frame: pd.DataFrame, test_from: datetime, *, root_depth_cm: float | None = None
) -> pd.DataFrame:
    """Columns: issued, lead_hours, moisture, low, high."""
    hours = hourly_root(probe_series(frame, root_depth_cm=root_depth_cm))
    first = int((hours.index < test_from).sum())
    middles, widths = dry_forecasts(hours.to_numpy(float, copy=True), first)
    issued = (hours.notna() & (hours.notna().cumsum() >= FEWEST_HOURS)).to_numpy()[first:]
    middle, width = middles[issued].ravel(), widths[issued].ravel()
    return pd.DataFrame(
        {
            "issued": hours.index[first:][issued].repeat(LEADS),
            "lead_hours": np.tile(np.arange(1, LEADS + 1), issued.sum()),
            "moisture": middle,
            "low": middle - width,
            "high": middle + width,
        }
    )
