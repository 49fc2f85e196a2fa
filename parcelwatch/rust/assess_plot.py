"""The figure of `rust assess`: levels, the bits behind them, and the infection index."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from parcelwatch.plots import Sheet
from parcelwatch.rust.scheme import LEVEL_NAMES, Scheme

RUST, POSSIBLE, CLEAR = "#b4530a", "#c9c9c9", "#eaf2fa"
LEGEND = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}


class RustSheet(Sheet):
    def add_season(self, title: str, scheme: Scheme, table: pd.DataFrame) -> None:
        self._sections.append((title, 7, partial(_season, scheme, table)))


def _season(scheme: Scheme, table: pd.DataFrame, part: SubFigure) -> None:
    indexed = bool(table["infection_high"].notna().any())
    levels, bits, *index = part.subplots(2 + indexed, sharex=True)
    edges = date2num(np.datetime64(table["date"].iloc[0])) + np.arange(len(table) + 1)
    low, high = table["level_low"], table["level_high"]
    levels.stairs(high + 0.1, edges, baseline=low, fill=True, color=POSSIBLE, label="Possible")
    levels.stairs(low + 0.1, edges, baseline=low - 0.1, fill=True, color=RUST, label="At least")
    levels.set_yticks(range(len(LEVEL_NAMES)), LEVEL_NAMES)
    levels.set(title="How far conditions favour rust", ylim=(-0.3, 5.3))
    levels.legend(**LEGEND)

    states = {"No": CLEAR, "Favours rust": RUST, "Unknown": POSSIBLE}
    grid = table[[each.key for each in scheme.active]].fillna(2).to_numpy(int).T
    rows = np.arange(len(grid) + 1) - 0.5
    bits.pcolormesh(edges, rows, grid, cmap=ListedColormap([*states.values()]), vmin=0, vmax=2)
    bits.hlines(rows, edges[0], edges[-1], color="white")
    bits.set_yticks(range(len(grid)), [each.name for each in scheme.active])
    bits.invert_yaxis()
    bits.legend(handles=[Patch(color=c, label=name) for name, c in states.items()], **LEGEND)

    for axes in index:
        lowest, highest = table["infection_low"].fillna(0), table["infection_high"].fillna(1)
        axes.stairs(highest, edges, fill=True, color=POSSIBLE, label="Possible")
        axes.stairs(lowest, edges, fill=True, color=RUST, label="At least")
        origin = " and ".join(sorted(table["wetness"].dropna().unique())) or "unknown"
        axes.set(title=f"Infection index, from {origin} leaf wetness", ylim=(0, 1.02))
        axes.legend(**LEGEND)
    locator = AutoDateLocator()
    levels.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
