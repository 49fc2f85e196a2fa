"""The work of the `soil` commands, on readings of one probe or several."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime

import pandas as pd

from parcelwatch.soil.backtest import backtest
from parcelwatch.soil.confusion import Confusion
from parcelwatch.soil.cycle import Cycle, Method
from parcelwatch.soil.detect import find_cycles
from parcelwatch.soil.forecast import SENTENCES, Advice
from parcelwatch.soil.paper import paper_cycles
from parcelwatch.soil.reasons import REASONS, sentence
from parcelwatch.soil.series import ProbeSeries, probe_series

LEADING = ["probe_id", "start", "peak", "consumption_start", "end", "verdict", "reason"]
EXTRA = [field.name for field in fields(Cycle) if field.name not in (*LEADING, "facts")]
TIME_TYPE = "datetime64[us, UTC]"


@dataclass(frozen=True)
class Judged:
    series: ProbeSeries
    cycles: list[Cycle]
    why_none: str  # a sentence, or empty


def split_probes(readings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    columns = ["time", "depth_cm", "moisture"]
    return {str(probe): frame[columns] for probe, frame in readings.groupby("probe_id")}


def judge_probe(
    frame: pd.DataFrame,
    method: Method = Method.DEFAULT,
    *,
    root_depth_cm: float | None = None,
    rain: pd.Series | None = None,
    irrigations: list[tuple[datetime, datetime]] | None = None,
    labels: list[tuple[datetime, bool]] | None = None,
    alphabet: int | None = None,
    word_length: int | None = None,
    dead_band: bool = True,
) -> Judged:
    """Rain and irrigations serve the default; `labels` and what follows, the paper's methods."""
    series = probe_series(frame, root_depth_cm=root_depth_cm)
    if method == Method.DEFAULT:
        found = find_cycles(series, rain=rain, irrigations=irrigations)
        return Judged(series, found.cycles, REASONS[found.why_none] if found.why_none else "")
    cycles = paper_cycles(
        frame,
        method,
        labels=labels,
        alphabet=alphabet,
        word_length=word_length,
        dead_band=dead_band,
        root_depth_cm=root_depth_cm,
    )
    return Judged(series, cycles, "" if cycles else "The paper's segmentation finds no wetting.")


def cycle_table(probes: Mapping[str, Judged]) -> pd.DataFrame:
    rows = [
        vars(cycle) | {"probe_id": probe, "reason": sentence(cycle)}
        for probe, judged in probes.items()
        for cycle in judged.cycles
    ]
    types = dict.fromkeys(EXTRA, "float64") | dict.fromkeys(LEADING[1:5], TIME_TYPE)
    types |= dict.fromkeys(["probe_id", "verdict", "reason", "water"], "str")
    types |= {"drained_past_roots": "boolean", "vote": "Int64"}
    return pd.DataFrame(rows, columns=[*LEADING, *EXTRA]).astype(types)


def backtest_table(
    probes: Mapping[str, pd.DataFrame], test_from: datetime, *, root_depth_cm: float | None = None
) -> pd.DataFrame:
    tables = {
        probe: backtest(frame, test_from, root_depth_cm=root_depth_cm)
        for probe, frame in probes.items()
    }
    return pd.concat(tables, names=["probe_id"]).reset_index(level=0).reset_index(drop=True)


def schedule_table(advice: Mapping[str, Advice]) -> pd.DataFrame:
    """A row for each hour of the forecast, or one row for a probe that has none."""
    tables = []
    for probe, one in advice.items():
        hours = len(one.forecast or [])
        columns = {
            "probe_id": probe,
            "issued": one.issued,
            "lead_hours": range(1, hours + 1) if hours else [None],
            "moisture": one.forecast,
            **{name: getattr(one, name) for name in ("low", "high", "full", "refill")},
            **{name: getattr(one, name) for name in ("next_irrigation", "earliest", "latest")},
            "reason": SENTENCES[one.why_unknown] if one.why_unknown else "",
        }
        types = dict.fromkeys(["issued", "next_irrigation", "earliest", "latest"], TIME_TYPE)
        types |= dict.fromkeys(["moisture", "low", "high", "full", "refill"], "float64")
        tables.append(pd.DataFrame(columns).astype(types | {"lead_hours": "Int64"}))
    return pd.concat(tables, ignore_index=True)


def confusion_line(counts: Confusion) -> str:
    rates = {
        name: getattr(counts, name.lower().replace(" ", "_"))
        for name in ("precision", "recall", "accuracy", "F1", "false positive rate")
    }
    worded = [
        f"{name} {'unknown' if rate is None else f'{rate:.3f}'}" for name, rate in rates.items()
    ]
    return (
        f"TP {counts.tp}, FP {counts.fp}, FN {counts.fn}, TN {counts.tn}, "
        f"unmatched {counts.unmatched}; {', '.join(worded)}"
    )
