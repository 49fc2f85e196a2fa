"""Stored facts as sentences, in the language and time zone that are active."""

from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils import formats, timezone
from django.utils.translation import get_language, gettext


class Wording(NamedTuple):
    """`%(name)s` is the parcel or sensor. Facts named `*_at` are times, and `*_on` are dates.

    Those named `*_factors` are lists of English names, which are translated when shown.
    """

    headline: Any
    advice: Any


def words(wording: Wording, facts: dict[str, Any], name: str) -> Wording:
    return words_for_any_name(wording, facts)(name)


def words_for_any_name(wording: Wording, facts: dict[str, Any]) -> Callable[[str], Wording]:
    headline, advice = map(str, wording)
    both = headline + advice
    values = {key: shown(key, value) for key, value in facts.items() if key in both}

    def naming(name: str) -> Wording:
        named = values | {"name": name}
        return Wording(headline % named, advice % named)

    return naming


def shown(key: str, value: Any) -> str:
    if key.endswith("_at"):
        moment = datetime.fromisoformat(value)
        is_near = abs(moment - timezone.now()) < timedelta(days=3)  # so the weekday is plain
        return _clock_time(moment, is_near, timezone.get_current_timezone(), get_language())
    if key.endswith("_on"):
        return formats.date_format(date.fromisoformat(value))
    if key.endswith("_factors"):
        return "; ".join(map(gettext, value))
    if type(value) is float:
        return _number(value + 0, get_language())  # -0.0 and 0.0 are one key
    return value if isinstance(value, str) else formats.localize(value)


@lru_cache(maxsize=1024)  # a night's alerts name the same few hours
def _clock_time(moment: datetime, is_near: bool, zone: tzinfo, active_language: str | None) -> str:
    return formats.date_format(moment.astimezone(zone), "D H:i T" if is_near else "j M Y H:i T")


@lru_cache(maxsize=4096)
def _number(value: float, active_language: str | None) -> str:
    return formats.localize(value)
