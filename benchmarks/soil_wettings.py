"""Scores wettings against irrigation records: `python -m benchmarks.soil_wettings FOLDER...`.

Each folder holds `readings.csv.gz`, `irrigations.csv` and perhaps `rain.csv`. The detector sees
only the readings. docs/soil-methods.md states the matching rule.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from parcelwatch.soil.detect import find_cycles
from parcelwatch.soil.series import probe_series

Span = tuple[pd.Timestamp, pd.Timestamp]
HOUR = pd.Timedelta(hours=1)
MERGED = 6 * HOUR
WETTING_RAIN_MM = 10
EXCUSING_RAIN_MM = 2
SLACK_HOURS = {"strict": 1, "main": 3, "loose": 12}


def merged(spans: list[Span]) -> list[Span]:
    events: list[Span] = []
    for start, end in sorted(spans):
        if events and start - events[-1][1] <= MERGED:
            events[-1] = (events[-1][0], max(end, events[-1][1]))
        else:
            events.append((start, end))
    return events


def storms(rain: pd.Series, least_mm: float) -> list[Span]:
    spells = merged([(time - HOUR, time) for time in rain.index[rain > 0]])
    return [(start, end) for start, end in spells if rain[start:end].sum() >= least_mm]


def counts(found: list[Span], events: list[Span], showers: list[Span], rule: str) -> list[int]:
    """Hits, false wettings and misses. Each wetting and each event is matched at most once."""
    slack = SLACK_HOURS[rule] * HOUR

    def matches(rise: Span, event: Span) -> bool:
        reaches = rise[0] if rule == "strict" else rise[1]
        return bool(rise[0] <= event[1] + slack and reaches >= event[0] - slack)

    left, false = list(events), 0
    for rise in found:
        if event := next((event for event in left if matches(rise, event)), None):
            left.remove(event)
        elif rule == "strict" or not any(matches(rise, shower) for shower in showers):
            false += 1
    return [len(events) - len(left), false, len(left)]


def rows(folder: Path) -> Iterator[dict[str, object]]:
    readings = pd.read_csv(folder / "readings.csv.gz", parse_dates=["time"])
    log = pd.read_csv(folder / "irrigations.csv", parse_dates=["start", "end"])
    heavy, showers = [], []
    if (folder / "rain.csv").exists():
        rain = pd.read_csv(folder / "rain.csv", parse_dates=["time"], index_col="time").rain_mm
        heavy = storms(rain, WETTING_RAIN_MM)
        showers = [spell for spell in storms(rain, EXCUSING_RAIN_MM) if spell not in heavy]
    for probe, frame in readings.groupby("probe_id"):
        own = log[log.probe_id == probe]
        events = merged([*zip(own.start, own.end, strict=True), *heavy])
        first, last = frame.time.min(), frame.time.max()
        events = [event for event in events if first <= event[0] < last]
        cycles = find_cycles(probe_series(frame)).cycles
        found = [(pd.Timestamp(cycle.start), pd.Timestamp(cycle.peak)) for cycle in cycles]
        for rule in SLACK_HOURS:
            hits, false, missed = counts(found, events, showers, rule)
            yield {"probe": probe, "rule": rule, "hits": hits, "false": false, "missed": missed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    table = pd.DataFrame(row for folder in parser.parse_args().folders for row in rows(folder))
    table = pd.concat([table, table.assign(probe="all")]).groupby(["rule", "probe"]).sum()
    table["F1"] = 2 * table.hits / (2 * table.hits + table["false"] + table.missed)
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
