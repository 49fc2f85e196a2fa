"""The temperature at which each crop starts to suffer, by growth stage."""

import csv
from importlib.resources import files

_TABLE = files("parcelwatch.frost").joinpath("critical_temperatures.csv").read_text("utf-8")
_CRITICAL_C = {
    (row["crop"], row["stage"]): float(row["critical_c"])
    for row in csv.DictReader(_TABLE.splitlines())
}
STAGES = {crop: [stage for of, stage in _CRITICAL_C if of == crop] for crop, _ in _CRITICAL_C}


def critical_c(crop: str, stage: str) -> float | None:
    return _CRITICAL_C.get((crop, stage))
