"""The methods of Figueroa and Pope (Sensors 17(6):1410, 2017), to compare the default with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from parcelwatch.soil.confusion import Label
from parcelwatch.soil.cycle import Cycle, Method, Verdict
from parcelwatch.soil.paper import dhc, sax, ssc, trp
from parcelwatch.soil.paper.references import synthetic_references
from parcelwatch.soil.paper.rules import broken_rules
from parcelwatch.soil.paper.segmentation import AHEAD, Positions, Values, segment
from parcelwatch.soil.series import probe_series

Members = tuple[range, range]  # alphabets and word lengths
Judgement = tuple[Verdict, str, int | None]  # with its reason and vote
ENSEMBLES = {Method.SSC: ssc.ENSEMBLE, Method.TRP: trp.ENSEMBLE, Method.PRETRP: trp.ENSEMBLE}
MIN_LABELLED = 2  # so that each has another to be judged against


def paper_cycles(
    frame: pd.DataFrame,
    method: Method,
    *,
    labels: Sequence[Label] | None = None,
    alphabet: int | None = None,
    word_length: int | None = None,
    dead_band: bool = False,
    root_depth_cm: float | None = None,
) -> list[Cycle]:
    """One probe's cycles. Those labelled valid are the references of DHC and SSC.

    With `alphabet` and `word_length` one classifier decides, otherwise the ensemble.
    Options that do not fit the method raise `ValueError`.
    """
    method = Method(method)
    members = _members(method, alphabet, word_length)
    series = probe_series(frame, root_depth_cm=root_depth_cm)
    known = ~np.isnan(series.root)
    times, moisture = series.times[known], series.root[known].astype(float)
    values = moisture / _point(moisture, series.point)
    sections = segment(values, series.step, dead_band=dead_band)
    start = sections.start
    if not len(start):
        return []

    seconds = np.flatnonzero(known).astype(float) * series.step.total_seconds()
    broken = broken_rules(values, seconds, sections)
    judgements: list[Judgement] = [(Verdict.INVALID, reason, None) for reason in broken.tolist()]
    survivors = np.flatnonzero(broken == "")
    if len(survivors):
        labelled = _labelled_valid(times[start], survivors, labels or [])
        for at, judgement in zip(
            survivors, _judge(method, values, start, survivors, labelled, members), strict=True
        ):
            judgements[at] = judgement
    judgements.append((Verdict.OPEN, "paper_open", None))

    marks = start, sections.peak, np.minimum(sections.consumption, len(values) - 1)
    starts, peaks, drying = (times[at].to_pydatetime().tolist() for at in marks)
    lows, highs, fulls = (moisture[at].tolist() for at in marks)
    if series.step * (len(values) - 1 - int(sections.consumption[-1])) < AHEAD:
        drying[-1] = fulls[-1] = None  # the fall may still be going on
    return [
        Cycle(*moments, verdict, reason, *levels, vote=vote)
        for moments, (verdict, reason, vote), levels in zip(
            zip(starts, peaks, drying, [*starts[1:], None], strict=True),
            judgements,
            zip(lows, highs, fulls, [*lows[1:], None], strict=True),
            strict=True,
        )
    ]


def _point(moisture: Values, vendor_point: float) -> float:
    """The paper's thresholds are on a scale of 0 to 100, so percentages stay as they are."""
    usual = np.median(moisture) if len(moisture) else 0
    return 0.01 if 0 <= usual <= 1 else 1 if 1 < usual <= 100 else vendor_point


def _members(method: Method, alphabet: int | None, word_length: int | None) -> Members:
    if method is Method.DEFAULT:
        raise ValueError("the default detector is not one of the paper's methods")
    if alphabet is None and word_length is None:
        return ENSEMBLES.get(method, (range(0), range(0)))
    if method not in ENSEMBLES:
        raise ValueError(f"the method {method} takes no alphabet or word length")
    if alphabet is None or word_length is None:
        raise ValueError("give both the alphabet and the word length, or neither")
    for name, size, allowed in (
        ("alphabet", alphabet, sax.ALPHABETS),
        ("word length", word_length, sax.WORD_LENGTHS),
    ):
        if size not in allowed:
            raise ValueError(f"the {name} must be from {allowed[0]} to {allowed[-1]}")
    return range(alphabet, alphabet + 1), range(word_length, word_length + 1)


def _labelled_valid(
    starts: pd.DatetimeIndex, survivors: Positions, labels: Sequence[Label]
) -> list[int]:
    """Positions among the survivors. A cycle that any label calls invalid is no reference."""
    times = pd.to_datetime([time for time, _ in labels], utc=True)
    sections = starts.searchsorted(times, "right") - 1
    is_valid = np.array([valid for _, valid in labels], bool)
    agreed = np.setdiff1d(sections[is_valid], sections[~is_valid])
    return np.flatnonzero(np.isin(survivors, agreed)).tolist()


def _judge(
    method: Method,
    values: Values,
    start: Positions,
    survivors: Positions,
    references: list[int],
    members: Members,
) -> list[Judgement]:
    count = len(survivors)
    if method is Method.RULES:
        return [(Verdict.VALID, "paper_rules_met", None)] * count
    if method is Method.TRP:
        return _voted(
            trp.trp_votes(values, start, *members)[survivors], "paper_common", "paper_rare"
        )
    cycles = [values[start[at] : start[at + 1]] for at in survivors]
    if method is Method.PRETRP:
        return _voted(trp.pretrp_votes(cycles, *members), "paper_common", "paper_rare")
    if len(references) < MIN_LABELLED:
        # DHC compares raw moisture, so the stand-ins are set on this probe's usual valley.
        cycles += synthetic_references(float(np.median(values[start[survivors]])))
        references = list(range(count, len(cycles)))
    if method is Method.SSC:
        votes = ssc.ssc_votes(cycles, count, references, *members)
        return _voted(votes, "paper_like_references", "paper_unlike_references")
    return [
        (Verdict.VALID, "paper_usual_moisture", None)
        if area < dhc.MAX_AREA
        else (Verdict.INVALID, "paper_unusual_moisture", None)
        for area in dhc.dhc_areas(cycles, count, references)
    ]


def _voted(votes: Positions, won: str, lost: str) -> list[Judgement]:
    return [
        (Verdict.VALID, won, vote) if vote > 0 else (Verdict.INVALID, lost, vote)
        for vote in votes.tolist()
    ]
