"""The versions of an organisation's rust scheme."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

from parcelwatch.rust.scheme import Scheme, default_scheme
from sensors.models import RustScheme

DEFAULT_VERSION = 0
# In a definition: the id of the last answer given before that version became active.
LAST_ANSWER = "last_answer"


def active_scheme(organisation_id: int) -> tuple[int, Scheme]:
    latest = RustScheme.objects.filter(organisation=organisation_id).order_by("version").last()
    if latest is None:
        return DEFAULT_VERSION, default_scheme()
    return latest.version, Scheme.from_json(latest.definition)


def scheme_of(organisation_id: int, version: int) -> Scheme:
    if version == DEFAULT_VERSION:
        return default_scheme()
    stored = RustScheme.objects.get(organisation=organisation_id, version=version)
    return Scheme.from_json(stored.definition)


def still_asked(organisation_id: int) -> Callable[[int, str], bool]:
    """Whether an answer, by its id and key, was given to the rule that is active now."""
    stored = RustScheme.objects.filter(organisation=organisation_id).order_by("version")
    definitions = list(stored.values_list("definition", flat=True))
    last_answers = [each.get(LAST_ANSWER, 0) for each in definitions]

    @cache
    def rules(place: int) -> dict[str, tuple[object, ...]]:
        scheme = Scheme.from_json(definitions[place - 1]) if place else default_scheme()
        return {
            each.key: (each.variable, each.window, each.operator, each.threshold)
            for each in scheme.attributes
        }

    def is_asked(answer_id: int, key: str) -> bool:
        then, now = rules(bisect_left(last_answers, answer_id)), rules(len(definitions))
        return then.get(key) == now.get(key)

    return is_asked
