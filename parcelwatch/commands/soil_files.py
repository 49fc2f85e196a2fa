"""What the `soil` commands read and write."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

import pandas as pd

from parcelwatch.commands.progress import say, show_warnings
from parcelwatch.commands.reading_options import Logger
from parcelwatch.errors import InputError
from parcelwatch.readers.loggers.zones import zone_named
from parcelwatch.readers.report import Report
from parcelwatch.soil.series import STRAY_YEARS, stray_readings
from parcelwatch.soil.study import split_probes
from parcelwatch.writers import write_table


@dataclass(frozen=True)
class SoilFiles:
    logger: Logger

    @property
    def zone(self) -> tzinfo:
        """In which times are shown."""
        return zone_named(self.logger.timezone or "UTC", Report("--timezone"))

    def probes(self, path: Path) -> dict[str, pd.DataFrame]:
        with show_warnings() as warn:
            probes = split_probes(self.logger.read(path, "probe", warn).frame)
        for probe, frame in probes.items():
            if len(times := frame["time"][stray_readings(frame)]):
                say(
                    f"Warning: {probe}: readings over {STRAY_YEARS} years from the rest are left "
                    f"out: {len(times):,}, the first at {self.spell(times.min())}. Check the clock."
                )
        return probes

    def rain(self, path: Path) -> pd.Series:
        gauge = replace(self.logger, units=None, columns=None)  # those describe the probes' file
        with show_warnings() as warn:
            frame = gauge.read(path, "station", warn).frame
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
