"""What a rust scheme can ask about a plot or its weather."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from parcelwatch.translatable import N_

SITE_VARIABLES = {
    "density": N_("Planting density (plants/ha)"),
    "shade": N_("Shade (percent)"),
    "ph": N_("Soil pH"),
}
WEATHER_VARIABLES = {
    "rain": N_("Rain total (mm)"),
    "rain_last_month": N_("Rain of the last calendar month (mm)"),
    "rainy_nights": N_("Rainy nights"),
    "humid_days": N_("Humid days"),
    "mean_temperature": N_("Mean temperature (°C)"),
    "wet_hours": N_("Hours of wet leaves"),
}
OPERATORS = ">", "<", ">="
KEY = re.compile(r"[a-z][a-z0-9_]{0,29}")
MAX_WINDOW_DAYS, MAX_NAME_LENGTH, MAX_MAGNITUDE, MIN_STEP = 90, 100, 1e6, 1e-3


class SchemeError(ValueError):
    """A scheme that cannot be used. `template` and `facts` let the service translate the cause."""

    def __init__(self, template: str, **facts: object) -> None:
        self.template, self.facts = template, facts
        super().__init__(template % facts)


@dataclass(frozen=True)
class Attribute:
    """One bit: 1 when `variable`, over `window` days and rounded to `step`, meets the rule."""

    key: str
    name: str
    group: Literal["site", "weather"]
    variable: str
    window: int | None
    operator: Literal[">", "<", ">="]
    threshold: float
    step: float
    enabled: bool = True

    @property
    def has_window(self) -> bool:
        return self.group == "weather" and self.variable != "rain_last_month"


def check_attribute(attribute: Attribute) -> None:
    if not _is_key(attribute.key):
        raise SchemeError(
            N_("The key '%(key)s' must be up to 30 lower-case letters, digits or underscores."),
            key=attribute.key,
        )
    if cause := _fault(attribute):
        raise SchemeError(cause, key=attribute.key)


def _fault(attribute: Attribute) -> str | None:
    name, variable, window = attribute.name, attribute.variable, attribute.window
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        return N_("Attribute %(key)s needs a name of at most 100 characters.")
    if min(name) < " ":
        return N_("The name of %(key)s holds a control character.")
    if attribute.group not in ("site", "weather"):
        return N_("The group of %(key)s must be 'site' or 'weather'.")
    if not _is_key(variable):
        return N_("The variable of %(key)s must be lower-case letters, digits or underscores.")
    if attribute.group == "weather" and variable not in WEATHER_VARIABLES:
        return N_("The variable of %(key)s is not a known weather variable.")
    if attribute.has_window and not (type(window) is int and 1 <= window <= MAX_WINDOW_DAYS):
        return N_("The window of %(key)s must be a whole number of days from 1 to 90.")
    if attribute.operator not in OPERATORS:
        return N_("The operator of %(key)s must be >, < or >=.")
    if not _is_number(attribute.threshold):
        return N_("The threshold of %(key)s must be a number within a million of zero.")
    if not _is_number(attribute.step) or attribute.step < MIN_STEP:
        return N_("The step of %(key)s must be a number from 0.001 to a million.")
    if not isinstance(attribute.enabled, bool):
        return N_("'enabled' of %(key)s must be true or false.")
    if attribute.group == "weather" and variable in ("rainy_nights", "humid_days"):
        last_below = last_step_below(attribute) * attribute.step
        if not 0 <= last_below < (window or 0):
            return N_("The rule of %(key)s gives the same bit for every count in its window.")
    return None


def last_step_below(attribute: Attribute) -> int:
    """The rule changes its answer between this many steps and one more."""
    steps = round(attribute.threshold / attribute.step, 6)
    return math.floor(steps) if attribute.operator == ">" else math.ceil(steps) - 1


def _is_key(text: object) -> bool:
    return isinstance(text, str) and bool(KEY.fullmatch(text))


def _is_number(value: object) -> bool:
    numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return numeric and abs(value) <= MAX_MAGNITUDE  # type: ignore[arg-type]
