"""The sentences of every alert, in the language and time zone that are active."""

from datetime import date, datetime
from typing import Any, NamedTuple

from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from alerts.models.episodes import Condition


class Wording(NamedTuple):
    """`%(name)s` is the parcel or sensor. Facts named `*_at` are times, and `*_on` are dates."""

    headline: Any
    advice: Any


WORDINGS = {
    "claim.doubtful": Wording(
        _("Parcel %(name)s is declared as %(crop)s, but looks like %(suggested_crop)s."),
        _("Review the evidence, then confirm or reject the claim."),
    ),
    "claim.borderline": Wording(
        _("The doubt about %(crop)s on parcel %(name)s has weakened."),
        _("No action is needed unless later images renew it."),
    ),
}


def words(condition: Condition, name: str) -> Wording:
    facts = {key: _shown(key, value) for key, value in condition.facts.items()} | {"name": name}
    return Wording(*(str(sentence) % facts for sentence in WORDINGS[condition.wording]))


def _shown(key: str, value: Any) -> str:
    if key.endswith("_at"):
        return formats.date_format(timezone.localtime(datetime.fromisoformat(value)), "D H:i T")
    if key.endswith("_on"):
        return formats.date_format(date.fromisoformat(value))
    return formats.localize(value)
