"""Each attribute's bit for one parcel and day, from the best origin that settles it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any

from core import bulk
from parcelwatch.rust.rating import bit_of
from parcelwatch.rust.scheme import Scheme
from sensors.models import RustAnswer
from sensors.rust.schemes import still_asked

Bit = dict[str, Any]
Answers = list[tuple[str, int, date]]
SITE, ANSWER = "site", "answer"
ANSWER_HOLDS_FOR = timedelta(days=7)


def _bit(key: str, value: float | None, bit: int | None, origin: str | None) -> Bit:
    return {"key": key, "value": value, "bit": bit, "origin": origin}


def weather_bits(
    scheme: Scheme, values: Mapping[str, tuple[float, float]], origin: str
) -> dict[str, Bit]:
    """Where gaps leave a range, `value` is its bottom and `highest` its top."""
    bits = {}
    for key, (lowest, highest) in values.items():
        bit = bit_of(scheme, key, lowest, highest)
        bits[key] = _bit(key, figure(lowest), bit, None if bit is None else origin)
        if highest > lowest:
            bits[key]["highest"] = figure(highest)
    return bits


def figure(value: float) -> float | None:
    return round(float(value), 2) if math.isfinite(value) else None


def answers_since(organisation_id: int, names: list[str], first_day: date) -> dict[str, Answers]:
    """Those that hold on `first_day` or later, oldest first. A changed rule voids its answers."""
    rows = RustAnswer.objects.filter(
        organisation=organisation_id,
        parcel_id__in=bulk.one_of(names, "text"),
        answered_on__gt=first_day - ANSWER_HOLDS_FOR,
    ).order_by("answered_on", "pk")
    answers, is_asked = defaultdict(list), still_asked(organisation_id)
    for pk, name, key, bit, day in rows.values_list("pk", "parcel_id", "key", "bit", "answered_on"):
        if is_asked(pk, key):
            answers[name].append((key, bit, day))
    return answers


class BitChooser:
    """Remembers site bits, since many parcels share a value."""

    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._site_bits: dict[tuple[str, float], Bit] = {}

    def choose(
        self,
        day: date,
        site_values: Mapping[str, float | None],
        station: Mapping[str, Bit],
        answers: Iterable[tuple[str, int, date]],
        gridded: Mapping[str, Bit],
    ) -> list[Bit]:
        answered = {key: bit for key, bit, on in answers if on <= day < on + ANSWER_HOLDS_FOR}
        bits = []
        for attribute in self._scheme.active:
            key = attribute.key
            if attribute.group == SITE:
                bit = self._site_bit(key, site_values.get(attribute.variable))
            else:
                bit = station.get(key)
            if bit is None or bit["bit"] is None:
                if key in answered:
                    bit = _bit(key, None, answered[key], ANSWER)
                elif key in gridded and gridded[key]["bit"] is not None:
                    bit = gridded[key]
            bits.append(bit or _bit(key, None, None, None))
        return bits

    def _site_bit(self, key: str, value: float | None) -> Bit | None:
        if value is None:
            return None
        if (key, value) not in self._site_bits:
            bit = bit_of(self._scheme, key, value, value)
            self._site_bits[key, value] = _bit(key, value, bit, SITE)
        return self._site_bits[key, value]


def word_of(bits: list[Bit]) -> str:
    return "".join(["?" if each["bit"] is None else str(each["bit"]) for each in bits])
