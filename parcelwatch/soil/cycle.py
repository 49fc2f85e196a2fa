"""A wetting and the drying that follows it, whichever method found it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class Method(StrEnum):
    DEFAULT = "default"
    RULES = "rules"
    DHC = "dhc"
    TRP = "trp"
    PRETRP = "pretrp"
    SSC = "ssc"


class Verdict(StrEnum):
    VALID = "valid"
    INVALID = "invalid"
    OPEN = "open"


class Water(StrEnum):
    IRRIGATION = "irrigation"
    RAIN = "rain"
    MIXED = "mixed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Cycle:
    """Times are in UTC. Moistures are the root zone's, in the probe's own unit."""

    start: datetime
    peak: datetime
    consumption_start: datetime | None  # None until the fall has ended
    end: datetime | None  # None while it is open
    verdict: Verdict
    reason: str  # a key of `parcelwatch.soil.reasons.REASONS`
    start_moisture: float
    peak_moisture: float
    full_moisture: float | None  # where consumption starts
    end_moisture: float | None
    facts: dict[str, Any] = field(default_factory=dict)  # fill the reason in; JSON's types
    water: Water = Water.UNKNOWN
    reached_cm: float | None = None  # the deepest sensor that answered
    drained_past_roots: bool | None = None
    vote: int | None = None  # of an ensemble
