"""Figures of the crop insight, as files."""

import io
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from parcelwatch.claims.insight.description import CropInsight, ScoreViolin
from parcelwatch.claims.insight.neighbours import Distances
from parcelwatch.claims.insight.violins import DENSITY_PEAK, LOG_FLOOR, Violin
from parcelwatch.errors import InputError

OWN, OTHER, INK, UNKNOWN = "#5fb890", "#9cc3e6", "#16242a", "#e4e8e9"
WIDTH_IN, ROW_IN = 13.0, 0.28
MAX_CROPS = 40  # the most claimed; more cannot be read on one sheet
MAX_RIVALS = 6
PANELS_ACROSS = 3
NAME_WIDTH = 30


class Sheet:
    """Sections, one below the other."""

    def __init__(self) -> None:
        self._sections: list[tuple[str, float, Callable[[SubFigure], None]]] = []

    def add_matrix(self, title: str, insight: CropInsight) -> None:
        crops = _comparable(insight)
        self._sections.append(
            (title, 3 + ROW_IN * max(len(crops), 6), partial(_matrix, insight, crops))
        )

    def add_scores(self, title: str, insight: CropInsight) -> None:
        """A panel per crop: its parcels' scores under the claim and under the closest rivals."""
        if crops := _comparable(insight):
            height = 0.5 + 2.6 * math.ceil(len(crops) / PANELS_ACROSS)
            self._sections.append((title, height, partial(_score_panels, insight, crops)))

    def add_rivals(
        self, title: str, insight: CropInsight, crop: str, rivals: Sequence[str] = ()
    ) -> None:
        """Scores and ROC curves of a crop against `rivals`, or else against the closest."""
        claim = insight["crops"].index(crop)
        self._sections.append((title, 4.5, partial(_rival_panels, insight, claim, rivals)))

    def add_distances(self, title: str, distances: Distances, own_crop: str) -> None:
        rows = min(max(len(distances["dtw"]), len(distances["euclidean"]), 4), MAX_CROPS)
        draw = partial(_distance_panels, distances, own_crop)
        self._sections.append((title, 1.2 + ROW_IN * rows, draw))

    def save(self, path: Path) -> None:
        """In the format that the name ends in: .png, .svg or .pdf."""
        heights = [height for _, height, _ in self._sections]
        content = io.BytesIO()
        # A name with two dollar signs is still a name.
        with mpl.rc_context({"text.parse_math": False, "font.size": 9, "axes.titlesize": 10}):
            figure = Figure(figsize=(WIDTH_IN, sum(heights)), layout="constrained")
            parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)
            for (title, _, draw), part in zip(self._sections, parts.flat, strict=True):
                part.suptitle(title, fontweight="bold")
                draw(part)
            figure.savefig(content, format=path.suffix.lstrip(".").lower())
        try:
            path.write_bytes(content.getbuffer())
        except OSError as error:
            raise InputError(str(path), f"the plot cannot be written: {error.strerror}") from None


def _comparable(insight: CropInsight) -> list[int]:
    known = ~np.isnan(_auc(insight))
    crops = np.flatnonzero(known.any(axis=0) | known.any(axis=1)).tolist()
    return sorted(sorted(crops, key=lambda crop: -insight["claim_counts"][crop])[:MAX_CROPS])


def _auc(insight: CropInsight) -> NDArray[np.float64]:
    return np.array(insight["auc"], dtype=float).reshape((len(insight["crops"]),) * 2)


def _short(name: str) -> str:
    name = " ".join(name.split()) or "no crop declared"
    return name if len(name) <= NAME_WIDTH else name[: NAME_WIDTH - 1] + "…"


def _say_empty(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", transform=axes.transAxes)
    axes.set_axis_off()


def _matrix(insight: CropInsight, crops: list[int], part: SubFigure) -> None:
    axes = part.subplots()
    if not crops:
        _say_empty(axes, f"No two crops have {insight['min_parcels']} scored parcels each.")
        return
    auc = _auc(insight)[np.ix_(crops, crops)]
    colours = mpl.colormaps["YlOrBr_r"].with_extremes(bad=UNKNOWN)
    image = axes.imshow(auc, cmap=colours, vmin=0.5, vmax=1, aspect="auto")
    size = 9 if len(crops) <= 24 else 6
    for (row, column), value in np.ndenumerate(auc):
        text = "" if row == column else "?" if np.isnan(value) else f"{value:.2f}"
        colour = "white" if value < 0.7 else INK
        axes.text(column, row, text, ha="center", va="center", size=size, color=colour)
    names = [_short(insight["crops"][crop]) for crop in crops]
    counted = [
        f"{name} ({insight['claim_counts'][c]:,})" for name, c in zip(names, crops, strict=True)
    ]
    axes.set_xticks(range(len(crops)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(crops)), counted)
    axes.set(xlabel="Scored as", ylabel="Claimed crop (parcels)")
    if hidden := len(insight["crops"]) + insight["crops_left_out"] - len(crops):
        axes.set_title(f"Rarer crops not drawn: {hidden}")
    part.colorbar(image, extend="min", label="ROC AUC: 0.5 is a coin toss, ? is unknown")


def _own_and_rivals(insight: CropInsight, claim: int, rivals: Sequence[str]) -> list[ScoreViolin]:
    crops, auc = insight["crops"], insight["auc"][claim]
    scored = {entry["hypothesis"]: entry for entry in insight["violins"] if entry["claim"] == claim}
    others = [c for c in scored if c != claim and (not rivals or crops[c] in rivals)]
    others.sort(key=lambda crop: math.inf if auc[crop] is None else auc[crop] or 0)
    return [scored[c] for c in [claim, *others[: len(rivals) or MAX_RIVALS]] if c in scored]


def _score_panels(insight: CropInsight, crops: list[int], part: SubFigure) -> None:
    panels = part.subplots(math.ceil(len(crops) / PANELS_ACROSS), PANELS_ACROSS, squeeze=False)
    for axes, claim in zip(panels.flat, crops, strict=False):
        _scores(axes, insight, claim, _own_and_rivals(insight, claim, ()))
    for axes in panels.flat[len(crops) :]:
        axes.set_axis_off()


def _scores(axes: Axes, insight: CropInsight, claim: int, entries: list[ScoreViolin]) -> None:
    crops = insight["crops"]
    rows = [(crops[entry["hypothesis"]], entry) for entry in entries]
    _violins(axes, rows, crops[claim], log=True)
    axes.set(title=f"Claimed as {_short(crops[claim])}", xlabel="Score (low is similar)")


def _rival_panels(insight: CropInsight, claim: int, rivals: Sequence[str], part: SubFigure) -> None:
    left, right = part.subplots(1, 2)
    entries = _own_and_rivals(insight, claim, rivals)
    _scores(left, insight, claim, entries)
    curves = [entry for entry in entries if entry["roc"]]
    if not curves:
        _say_empty(right, f"A ROC curve needs {insight['min_parcels']} scored parcels a side.")
        return
    for entry in curves:
        rival, auc = insight["crops"][entry["hypothesis"]], insight["auc"][claim]
        label = f"AUC {auc[entry['hypothesis']]:.2f}: {_short(rival)}"
        right.plot([0, *insight["false_alarm_rates"]], [0, *entry["roc"]], label=label)
    right.plot([0, 1], [0, 1], color="grey", linestyle=":")
    right.set(
        title="ROC, scored as the other crop",
        xlabel="Share of the other crop's parcels flagged",
        ylabel=f"Share of {_short(insight['crops'][claim])} flagged",
    )
    right.legend(loc="lower right")


def _distance_panels(distances: Distances, own_crop: str, part: SubFigure) -> None:
    measures = {"Euclidean distance": distances["euclidean"], "DTW distance": distances["dtw"]}
    for axes, (name, entries) in zip(part.subplots(1, 2), measures.items(), strict=True):
        _violins(axes, [(e["crop"], e) for e in entries[:MAX_CROPS]], own_crop, log=False)
        axes.set(xlabel=name, ylabel="Neighbours' claim (distances)")


def _violins(axes: Axes, rows: Sequence[tuple[str, Violin]], own_crop: str, *, log: bool) -> None:
    if not rows:
        _say_empty(axes, "Too few dates or neighbours.")
        return
    floor = LOG_FLOOR if log else 0
    for row, (crop, entry) in enumerate(rows):
        colour = OWN if crop == own_crop else OTHER
        first, median, third = np.maximum(entry["quartiles"], floor)
        if points := entry["points"]:
            axes.scatter(np.maximum(points, floor), [row] * len(points), 22, colour, edgecolor=INK)
            continue
        half = 0.45 * np.array(entry["density"]) / DENSITY_PEAK
        low, high = entry["span"]
        steps = np.geomspace(low, high, len(half)) if log else np.linspace(low, high, len(half))
        axes.fill_between(steps, row - half, row + half, color=colour, linewidth=0.5)
        axes.plot([first, third], [row, row], color=INK, linewidth=2.5)
        axes.plot(median, row, "o", color="white", markeredgecolor=INK, markersize=5)
    if log:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(rows)), [f"{_short(crop)} ({e['count']:,})" for crop, e in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="x", color=UNKNOWN)
    axes.set_axisbelow(True)
