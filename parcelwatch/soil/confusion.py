"""How well a method's verdicts agree with a user's labels. Positive means valid."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from parcelwatch.soil.cycle import Cycle, Verdict

Label = tuple[datetime, bool]  # a time within a cycle, and whether that cycle is valid
RATES = ("precision", "recall", "accuracy", "f1", "false_positive_rate")


@dataclass(frozen=True)
class Confusion:
    """Counts of labels. `unmatched` ones lie in no closed cycle, and enter no rate."""

    tp: int
    fp: int
    fn: int
    tn: int
    unmatched: int = 0

    @property
    def precision(self) -> float | None:
        return _share(self.tp, self.fp)

    @property
    def recall(self) -> float | None:
        return _share(self.tp, self.fn)

    @property
    def accuracy(self) -> float | None:
        return _share(self.tp + self.tn, self.fp + self.fn)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.tp, self.fp + self.fn)

    @property
    def false_positive_rate(self) -> float | None:
        return _share(self.fp, self.tn)

    def to_json(self) -> dict[str, float | None]:
        return asdict(self) | {rate: getattr(self, rate) for rate in RATES}


def confusion(cycles: Sequence[Cycle], labels: Iterable[Label]) -> Confusion:
    """Each label counts once, against the cycle that holds its time."""
    closed = sorted((c for c in cycles if c.verdict != Verdict.OPEN), key=lambda c: c.start)
    starts = [cycle.start for cycle in closed]

    def outcome(time: datetime, is_valid: bool) -> str:
        at = bisect_right(starts, time) - 1
        if at < 0 or ((end := closed[at].end) is not None and time >= end):
            return "unmatched"
        if closed[at].verdict == Verdict.VALID:
            return "tp" if is_valid else "fp"
        return "fn" if is_valid else "tn"

    counts = Counter(outcome(*label) for label in labels)
    return Confusion(counts["tp"], counts["fp"], counts["fn"], counts["tn"], counts["unmatched"])


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None
