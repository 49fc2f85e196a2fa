"""Where the report's SVG draws a curve. Coordinates are text, which no language respells."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import Any

LEFT_PX, RIGHT_PX, TOP_PX, BOTTOM_PX = 40, 700, 10, 230
MARKER_ROW_PX = 8
MARGIN = timedelta(days=3)
MAX_MONTH_TICKS = 13

Plot = Callable[[Iterable[date], Iterable[float | None]], list[str]]


def chart(curve: dict[str, Any], markers: list[dict[str, Any]]) -> dict[str, Any] | None:
    outliers = curve["outliers"]
    days = curve["dates"] + outliers["dates"]
    if not days:
        return None
    first, last = min(days) - MARGIN, max(days) + MARGIN
    lowest = min([0, *(value for value in curve["ndvi"] + outliers["ndvi"] if value is not None)])

    def x(day: date) -> str:
        return f"{LEFT_PX + (RIGHT_PX - LEFT_PX) * ((day - first) / (last - first)):.1f}"

    def y(ndvi: float) -> str:
        height = min(max((ndvi - lowest) / (1 - lowest), 0), 1)
        return f"{BOTTOM_PX - (BOTTOM_PX - TOP_PX) * height:.1f}"

    def plot(dates: Iterable[date], values: Iterable[float | None]) -> list[str]:
        pairs = zip(dates, values, strict=True)
        return [f"{x(day)},{y(value)}" for day, value in pairs if value is not None]

    every_day = (first + timedelta(days=n) for n in range((last - first).days + 1))
    months = [day for day in every_day if day.day == 1] or [min(days)]
    levels = (fifth / 5 for fifth in range(-5, 6))
    kinds = list(dict.fromkeys(marker["kind"] for marker in markers))
    return {
        "own": plot(curve["dates"], curve["ndvi"]),
        "masked": plot(outliers["dates"], outliers["ndvi"]),
        "bands": [
            {"name": name, **_band(curve["dates"], curve[name], plot)}
            for name in ("suggested", "claimed")
            if curve[name]
        ],
        "months": [(x(day), day) for day in months[:: 1 + len(months) // MAX_MONTH_TICKS]],
        "levels": [(y(level), level) for level in levels if level >= lowest],
        "markers": [
            {
                "left": x(marker["first_date"]),
                "right": x(marker["last_date"]),
                "y": str(BOTTOM_PX - MARKER_ROW_PX * (1 + kinds.index(marker["kind"]))),
            }
            for marker in markers
        ],
    }


def _band(dates: list[date], band: dict[str, Any], plot: Plot) -> dict[str, Any]:
    def edge(sign: int) -> list[str]:
        pairs = zip(band["mean"], band["std"], strict=True)
        return plot(dates, (None if None in pair else pair[0] + sign * pair[1] for pair in pairs))

    return {
        "crop": band["crop"],
        "mean": plot(dates, band["mean"]),
        "area": edge(1) + edge(-1)[::-1],
    }
