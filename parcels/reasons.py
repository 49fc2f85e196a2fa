"""A verdict's reason is stored in English, and shown in the reader's language."""

import re
from string import Formatter

from django.utils.translation import gettext

from parcelwatch.claims.probability import reasons

CROP_NAMES = ("crop", "rival")
FORMAT_SPEC = re.compile(r":\w+(?=})")


def _pattern(template: str) -> re.Pattern[str]:
    parts, seen = [], set()
    for literal, name, _, _ in Formatter().parse(template):
        parts.append(re.escape(literal))
        if name:
            value = ".+?" if name in CROP_NAMES else r"\S+"
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>{value})")
            seen.add(name)
    return re.compile("".join(parts), re.DOTALL)


PATTERNS = {
    template: _pattern(template)
    for name, template in vars(reasons).items()
    if name.isupper() and isinstance(template, str)
}


def translated_reason(reason: str) -> str:
    """A reason that is not wholly made of today's sentences stays as it is."""
    sentences = _sentences(reason, 0)
    return reason if sentences is None else " ".join(sentences)


def _sentences(reason: str, start: int) -> list[str] | None:
    # A crop's name may hold a full stop, so a sentence ends only where the rest can be read too.
    ends = [stop.start() + 1 for stop in re.finditer(r"\.( |\Z)", reason) if stop.start() > start]
    for end in ends:
        for template, pattern in PATTERNS.items():
            if found := pattern.fullmatch(reason, start, end):
                rest = [] if end == len(reason) else _sentences(reason, end + 1)
                if rest is not None:
                    # The numbers are already formatted.
                    wording = FORMAT_SPEC.sub("", gettext(template))
                    return [wording.format_map(found.groupdict()), *rest]
    return None
