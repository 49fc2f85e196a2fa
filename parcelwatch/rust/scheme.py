"""A rust scheme: attributes, their trained machines, and a codebook."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from parcelwatch.rust.codebook import (
    GROUP_WEIGHTS,
    LEVEL_NAMES,
    Decoding,
    Entries,
    checked_codebook,
    decode_all,
    propose_codebook,
)
from parcelwatch.rust.machines import Machine, reproduces, train
from parcelwatch.rust.scheme_attributes import (
    OPERATORS,
    SITE_VARIABLES,
    WEATHER_VARIABLES,
    Attribute,
    SchemeError,
    check_attribute,
)
from parcelwatch.translatable import N_

__all__ = [
    "LEVEL_NAMES",
    "OPERATORS",
    "SITE_VARIABLES",
    "WEATHER_VARIABLES",
    "Attribute",
    "Scheme",
    "SchemeError",
    "build_scheme",
    "default_scheme",
]

MAX_ACTIVE, MAX_ATTRIBUTES, TWO_MONTHS_DAYS = 12, 50, 62
DEFAULT_ATTRIBUTES = (
    Attribute("pd", N_("Planting density"), "site", "density", None, ">", 6500, 1),
    Attribute("sl", N_("Shade"), "site", "shade", None, ">", 25, 0.1),
    Attribute("sa", N_("Soil pH"), "site", "ph", None, "<", 5.5, 0.01),
    Attribute("pmr", N_("Last month's rain"), "weather", "rain", 30, ">", 120, 0.1),
    Attribute("pnri", N_("Rainy nights"), "weather", "rainy_nights", 7, ">", 3, 1),
    Attribute("rhpd", N_("Humid days"), "weather", "humid_days", 10, ">=", 10, 1),
)
# What `train` gives for the attributes above, kept so that rating needs no scikit-learn.
DEFAULT_MACHINES = Path(__file__).with_name("default_machines.json")


@dataclass(frozen=True)
class Scheme:
    """A word has one bit for each of `active`, in order. Made by `build_scheme`."""

    attributes: tuple[Attribute, ...]
    codebook: dict[str, int] = field(hash=False)
    machines: dict[str, Machine] = field(hash=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.attributes, tuple(self.codebook.items())))

    @cached_property
    def active(self) -> tuple[Attribute, ...]:
        return tuple(each for each in self.attributes if each.enabled)

    @cached_property
    def decoding(self) -> Decoding:
        return decode_all(self.codebook, len(self.active))

    @property
    def days_needed(self) -> int:
        """Days of weather to supply before the rated day. A night starts the day before."""
        weather = [each for each in self.active if each.group == "weather"]
        days = [(each.window or 0) + 1 if each.has_window else TWO_MONTHS_DAYS for each in weather]
        return max(days, default=0)

    @property
    def warnings(self) -> list[str]:
        found = []
        if max(self.codebook.values()) < len(LEVEL_NAMES) - 1:
            found.append(N_("No word leads to the top level, so it cannot be reached."))
        if {each.group for each in self.active} != set(GROUP_WEIGHTS):
            found.append(N_("Site or weather attributes are missing: the rating ignores them."))
        if self.decoding.tied.any():
            found.append(N_("Some words are equally near two levels. They get the higher one."))
        return found

    def to_json(self) -> dict[str, Any]:
        return {
            "attributes": [asdict(each) for each in self.attributes],
            "codebook": dict(self.codebook),
            "machines": {key: asdict(machine) for key, machine in self.machines.items()},
        }

    @staticmethod
    def from_json(definition: Any) -> "Scheme":
        """`codebook` and `machines` may be left out."""
        try:
            attributes = [Attribute(**{"window": None} | row) for row in definition["attributes"]]
            stored = _machines(definition.get("machines", {}))
            return build_scheme(attributes, definition.get("codebook"), stored=stored)
        except SchemeError:
            raise
        except (TypeError, KeyError, AttributeError, ValueError, OverflowError):
            raise SchemeError(
                N_(
                    "A scheme holds 'attributes', each with key, name, group, variable, window, "
                    "operator, threshold and step, and may hold a 'codebook' of words and levels."
                )
            ) from None


def build_scheme(
    attributes: Iterable[Attribute],
    codebook: Entries | None = None,
    *,
    stored: Mapping[str, Machine] | None = None,
) -> Scheme:
    """Checks everything, and trains each machine unless a `stored` one still fits its rule."""
    attributes = tuple(attributes)
    active = [each for each in attributes if each.enabled]
    if not 1 <= len(active) <= MAX_ACTIVE or len(attributes) > MAX_ATTRIBUTES:
        raise SchemeError(N_("A scheme needs 1 to 12 active attributes, and at most 50 in all."))
    for position, each in enumerate(attributes):
        check_attribute(each)
        if any(each.key == earlier.key for earlier in attributes[:position]):
            raise SchemeError(N_("Two attributes have the key %(key)s."), key=each.key)
    words = propose_codebook(active) if codebook is None else codebook
    words = checked_codebook(words, len(active))
    machines = {}
    for each in active:
        kept = (stored or {}).get(each.key)
        machines[each.key] = kept if kept and reproduces(kept, each) else train(each)
    return Scheme(attributes, words, machines)


@cache
def default_scheme(paper: bool = False) -> Scheme:
    attributes = [
        replace(each, variable="rain_last_month", window=None)
        if paper and each.variable == "rain"
        else each
        for each in DEFAULT_ATTRIBUTES
    ]
    return build_scheme(attributes, stored=_machines(json.loads(DEFAULT_MACHINES.read_text())))


def _machines(numbers: Mapping[str, Mapping[str, float]]) -> dict[str, Machine]:
    return {key: Machine(**each) for key, each in numbers.items()}
