"""The sentences of every alert."""

from collections.abc import Callable
from functools import cache

import orjson
from django.utils.text import format_lazy
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from alerts.models.episodes import Condition
from core import wordings
from core.wordings import Wording
from sensors.wordings import WORDINGS as RISK_WORDINGS

OTHER_CROP = _(
    "Please check parcel %(name)s by %(deadline_on)s: it is declared as %(crop)s, "
    "but satellite images look more like %(suggested_crop)s."
)
UNCONFIRMED = _(
    "Please check parcel %(name)s by %(deadline_on)s: it is declared as %(crop)s, "
    "which satellite images do not confirm."
)
WHAT_TO_DO = _(
    "This is not a decision, and images can mislead. If the declaration is right, tell us, and "
    "keep any photos or invoices that show it. If it needs correcting, ask us to amend it. "
    "Please answer by %(deadline_on)s."
)
WITH_NOTE = format_lazy("{}\n\n{}", WHAT_TO_DO, _("The inspector adds: %(note)s"))

WORDINGS = RISK_WORDINGS | {
    "notice.other_crop": Wording(OTHER_CROP, WHAT_TO_DO),
    "notice.other_crop.noted": Wording(OTHER_CROP, WITH_NOTE),
    "notice.unconfirmed": Wording(UNCONFIRMED, WHAT_TO_DO),
    "notice.unconfirmed.noted": Wording(UNCONFIRMED, WITH_NOTE),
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
    return wordings.words(_translated(condition.wording, get_language()), condition.facts, name)


class PageOfWords:
    """`words` for many alerts at one moment. Those of one night or run mostly share their facts."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], Callable[[str], Wording]] = {}

    def __call__(self, condition: Condition, name: str) -> Wording:
        key = condition.wording, orjson.dumps(condition.facts)
        if key not in self._known:
            wording = _translated(condition.wording, get_language())
            self._known[key] = wordings.words_for_any_name(wording, condition.facts)
        return self._known[key](name)


@cache
def _translated(key: str, active_language: str | None) -> Wording:
    return Wording(*map(str, WORDINGS[key]))
