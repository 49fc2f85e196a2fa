"""Arranges measured columns as a station's or probes' frame, with each reading once."""

import numpy as np
import pandas as pd

from parcelwatch.readers.loggers.davis import Values
from parcelwatch.readers.loggers.layout import Field
from parcelwatch.readers.loggers.values import LISTED_ROWS
from parcelwatch.readers.report import Report, quoted
from parcelwatch.weather.units import MOISTURE
from parcelwatch.weather.variables import VARIABLES

SOIL, RAIN = "soil_temperature", "precipitation"
TOTAL_READINGS = 24


def station_frame(base: pd.DataFrame, values: dict[Field, Values], report: Report) -> pd.DataFrame:
    """`base` has each reading's `time` and `probe_id`, and the file's rows as its index."""
    columns = {}
    for variable in VARIABLES:
        fields = [field for field in values if field.variable == variable]
        if variable == SOIL:  # the shallowest matters for frost
            fields = sorted(fields, key=lambda field: field.depth_cm or 0)[:1]
        if len(fields) > 1:
            raise report.refuse(
                f"{quoted(fields[0].title)} and {quoted(fields[1].title)} both hold {variable}; "
                f"choose one with --column NAME={variable}, or rename the other"
            )
        if fields:
            columns[variable] = values[fields[0]]
    if not columns:
        raise report.refuse("the file holds soil moisture, and no weather")
    if base["probe_id"].nunique() > 1:
        raise report.refuse("the file holds several stations; give each a file of its own")
    frame = _merged(base[["time"]].assign(**columns), ["time"], report)
    if RAIN in frame and _is_running_total(rain := frame[RAIN].dropna()):
        report.warn("the rain only ever rises, so it is read as a running total")
        frame[RAIN] = rain.diff().round(6)
    return frame


def _is_running_total(rain: pd.Series) -> bool:
    """Rain per step falls again, unless the file is short or ends in its only shower."""
    wet = rain[rain > 0]
    return len(wet) >= TOTAL_READINGS and rain.is_monotonic_increasing and wet.nunique() > 1


def probe_frame(base: pd.DataFrame, values: dict[Field, Values], report: Report) -> pd.DataFrame:
    fields = [field for field in values if field.variable == MOISTURE]
    if not fields:
        raise report.refuse("the file holds no soil moisture; give --column NAME=moisture")
    soil = {(f.port, f.depth_cm): column for f, column in values.items() if f.variable == SOIL}
    places = [(field.port, field.depth_cm) for field in fields]
    parts = []
    for field, place in zip(fields, places, strict=True):
        part = base.assign(moisture=values[field])
        if field.depth_cm is not None:
            part["depth_cm"] = field.depth_cm
        if field.port or places.count(place) > 1:
            several = base["probe_id"].nunique() > 1
            part["probe_id"] = (base["probe_id"] + " " if several else "") + (
                field.port or field.title
            )
        if place in soil:
            part[SOIL] = soil[place]
            if field.port:  # how a METER logger writes an unplugged sensor
                unplugged = (part[MOISTURE] == 0) & (part[SOIL] == 0)
                part.loc[unplugged, [MOISTURE, SOIL]] = np.nan
                cause = f"readings of {field.port} are all zeros, and are left out"
                if unplugged.any():
                    report.warn(f"{unplugged.sum():,} {cause}", int(unplugged.idxmax()))
        parts.append(part)
    frame = pd.concat(parts)
    kept = frame.filter([MOISTURE, SOIL]).notna().any(axis=1)
    warn_of_blank_probes(frame["probe_id"], kept.to_numpy(), report)
    return _merged(frame[kept], ["probe_id", "time", "depth_cm"], report)


def warn_of_blank_probes(ids: pd.Series, kept: np.ndarray, report: Report) -> None:
    """Names the probes of which no row is kept. The index of `ids` holds the file's rows."""
    firsts = ids[~kept].drop_duplicates()
    report.warn_some_rows(
        firsts.index.to_numpy(),
        ~firsts.isin(ids[kept].unique()).to_numpy(),
        lambda at: f"every reading of the probe {quoted(firsts.iloc[at])} is blank; it is left out",
        listed=LISTED_ROWS,
        summary="probes have only blank readings, and are left out",
    )


def _merged(frame: pd.DataFrame, keys: list[str], report: Report) -> pd.DataFrame:
    """Rows of one time fill each other's gaps. Where they disagree, the value is unknown."""
    repeated = frame.duplicated(keys, keep=False)
    if repeated.any():
        groups = frame[repeated].groupby(keys, dropna=False)
        lowest, highest = groups.transform("min"), groups.transform("max")
        differs = lowest < highest
        report.warn_some_rows(
            lowest.index.to_numpy(),
            differs.any(axis=1).to_numpy(),
            lambda at: (
                f"another row of this time has another {differs.iloc[at].idxmax()}; "
                "both values are left out"
            ),
            listed=LISTED_ROWS,
            summary="rows disagree with another of their time",
        )
        agreed = groups.min()
        agreed = agreed.where(agreed == groups.max()).reset_index()
        frame = pd.concat([frame[~repeated], agreed])
    return frame.sort_values(keys, ignore_index=True)
