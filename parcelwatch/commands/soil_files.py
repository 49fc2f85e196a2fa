"""What the `soil` commands read and write."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

import pandas as pd

from parcelwatch.commands.progress import say, show_warnings
from parcelwatch.errors import InputError
from parcelwatch.readers.loggers import Kind, read_readings
from parcelwatch.readers.loggers.zones import zone_named
from parcelwatch.readers.report import Report
from parcelwatch.soil.series import STRAY_YEARS, stray_readings
from parcelwatch.soil.study import split_probes
from parcelwatch.writers import write_table


@dataclass(frozen=True)
class SoilFiles:
    timezone: str | None
    date_order: str | None

    @property
    def zone(self) -> tzinfo:
        """In which times are shown."""
        return zone_named(self.timezone or "UTC", Report("--timezone"))

    def probes(
        self, path: Path, units: dict[str, str], columns: dict[str, str]
    ) -> dict[str, pd.DataFrame]:
        probes = split_probes(self._read(path, "probe", units, columns))
        for probe, frame in probes.items():
            if len(times := frame["time"][stray_readings(frame)]):
                say(
                    f"Warning: {probe}: readings over {STRAY_YEARS} years from the rest are left "
                    f"out: {len(times):,}, the first at {self.spell(times.min())}. Check the clock."
                )
        return probes

    def rain(self, path: Path) -> pd.Series:
        frame = self._read(path, "station", {}, {})
        if "precipitation" not in frame:
            raise InputError(str(path), "there is no column of rain, such as 'rain_mm'")
        return frame.set_index("time")["precipitation"]

    def write(self, table: pd.DataFrame, output: Path) -> None:
        spelled = {}
        for name in table.select_dtypes("datetimetz"):
            codes, moments = table[name].factorize()
            texts = pd.array([self.spell(moment) for moment in moments], dtype="str")
            spelled[name] = texts.take(codes, allow_fill=True)
        write_table(table.assign(**spelled), output)
        say(f"Wrote {output}. Rows: {len(table):,}")

    def spell(self, moment: datetime) -> str:
        return moment.astimezone(self.zone).isoformat(timespec="seconds")

    def _read(
        self, path: Path, kind: Kind, units: dict[str, str], columns: dict[str, str]
    ) -> pd.DataFrame:
        table = read_readings(
            path,
            timezone=self.timezone,
            units=units,
            columns=columns,
            date_order=self.date_order,
            kind=kind,
        )
        with show_warnings() as warn:
            for warning in table.warnings:
                warn(warning.describe(table.name))
        return table.frame
