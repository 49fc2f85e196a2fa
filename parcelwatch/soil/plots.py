"""Figures of probes with their cycles and forecasts, as files."""

from datetime import tzinfo
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import SubFigure

from parcelwatch.plots import INK, OTHER, OWN, Sheet
from parcelwatch.soil.cycle import Verdict
from parcelwatch.soil.forecast import Advice
from parcelwatch.soil.series import ProbeSeries
from parcelwatch.soil.study import Judged

WATER, DRY = "#1f6fb2", "#b3261e"
SHADES = {Verdict.VALID: OWN, Verdict.INVALID: DRY, Verdict.OPEN: "grey"}
MAX_PROBES = 24  # more cannot be read on one sheet
PANEL_IN = 3.0
SHOWN_PAST = pd.Timedelta(days=21)


class SoilSheet(Sheet):
    def __init__(self, zone: tzinfo) -> None:
        super().__init__()
        self._zone = zone

    def add_cycles(self, probe: str, judged: Judged, advice: Advice | None = None) -> None:
        self._sections.append((probe, PANEL_IN, partial(self._cycles, judged, advice)))

    def add_backtest(self, probe: str, series: ProbeSeries, table: pd.DataFrame) -> None:
        self._sections.append((probe, PANEL_IN, partial(self._backtest, series, table)))

    def _cycles(self, judged: Judged, advice: Advice | None, part: SubFigure) -> None:
        axes, series = part.subplots(), judged.series
        _readings(axes, series)
        for verdict, colour in SHADES.items():
            spans = [
                (date2num(cycle.start), date2num(cycle.end or series.times[-1]))
                for cycle in judged.cycles
                if cycle.verdict == verdict
            ]
            axes.broken_barh(
                [(start, end - start) for start, end in spans],
                (0, 1),
                transform=axes.get_xaxis_transform(),
                facecolor=(colour, 0.2),
                edgecolor="white",
                label=verdict.capitalize(),
            )
        peaks = pd.Series({cycle.peak: cycle.peak_moisture for cycle in judged.cycles})
        if len(peaks):
            axes.plot(peaks, "v", color=WATER, markersize=3, label="Peak")
        if advice:
            _advice(axes, series, advice)
        self._finish(axes)

    def _backtest(self, series: ProbeSeries, table: pd.DataFrame, part: SubFigure) -> None:
        axes = part.subplots()
        axes.plot(series.times, series.root, color=INK, linewidth=1, label="Root zone")
        daily = table[table["issued"].isin(table["issued"].unique()[::24])]
        times = daily["issued"] + pd.to_timedelta(daily["lead_hours"], unit="h")
        parted = daily["moisture"].where(daily["lead_hours"] > 1)  # lifts the pen between them
        axes.plot(times, parted, color=WATER, linewidth=0.6, label="Daily forecast,\nif no water")
        if len(daily):
            axes.set_xlim(times.min() - pd.Timedelta(days=3), times.max())
        self._finish(axes)

    def _finish(self, axes: Axes) -> None:
        locator = AutoDateLocator(self._zone)
        formatter = ConciseDateFormatter(locator, self._zone)
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        axes.set(xlabel=f"Time in {self._zone}", ylabel="Moisture, in the probe's unit")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7)


def _readings(axes: Axes, series: ProbeSeries) -> None:
    if len(series.depths_cm) > 1:
        for depth_cm, values in zip(series.depths_cm, series.by_depth.T, strict=True):
            axes.plot(series.times, values, linewidth=0.5, alpha=0.6, label=f"{depth_cm:g} cm")
    axes.plot(series.times, series.root, color=INK, linewidth=1, label="Root zone")


def _advice(axes: Axes, series: ProbeSeries, advice: Advice) -> None:
    for level, colour, name in (advice.full, WATER, "Full"), (advice.refill, DRY, "Refill"):
        if level is not None:
            axes.axhline(level, color=colour, linestyle="--", linewidth=1, label=name)
    if advice.forecast and advice.low and advice.high:
        times = pd.date_range(advice.issued, periods=len(advice.forecast) + 1, freq="h")[1:]
        axes.plot(times, advice.forecast, color=WATER, label="Forecast")
        axes.fill_between(times, advice.low, advice.high, color=OTHER, label="80 % interval")
    if advice.next_irrigation:
        axes.axvline(date2num(advice.next_irrigation), color=DRY, label="Next irrigation")
    if len(series.times):
        last = series.times[-1]
        axes.set_xlim(last - SHOWN_PAST, max(last, advice.next_irrigation or last) + SHOWN_PAST / 6)
