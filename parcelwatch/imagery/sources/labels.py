"""What names and tags say about a raster's layers: their role and their time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from parcelwatch.errors import InputError

# Other bands are matched too, so that a name that lists bands gives each its position.
_BAND = r"b(?:0?[1-9]|1[0-2]|8a)|red(?![ _-]?edge)|green|blue|nir"
_WORD = re.compile(
    rf"(?<![a-z0-9])({_BAND}|ndvi|scl|cloud[ _-]?masks?|clouds?|clm|masks?)(?![a-z0-9])"
)
_ROLES = {"b4": "red", "b8": "nir", "b3": "green", "b2": "blue"}
_OTHER_MASKS = re.compile(r"prob|valid|clear|water|snow|land|crop|field|data[ _-]?mask")
_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)"
    r"(?:[T ]?(\d\d)[:-]?(\d\d)[:-]?(\d\d)(?:\.\d+)?([+-]\d\d:\d\d)?)?(?!\d)"
)
MASKS = ("scl", "cloud")
ROLES = ("red", "nir", "green", "blue", "ndvi", *MASKS)


def roles_in(text: str) -> list[str]:
    roles = []
    for word in _WORD.findall(text.lower()):
        if not word.startswith(("cl", "mask")):
            roles.append(_ROLES.get(word.replace("b0", "b"), word))
        elif not _OTHER_MASKS.search(text.lower()):
            roles.append("cloud")
    return roles


def role_of(text: str) -> str | None:
    """The role of one layer. `ndvi_cloud_mask` is a mask, but `ndvi_cloud_free` is not."""
    roles = set(roles_in(re.sub(r"(?i)clouds?[ _-]?(free|masked)|no[ _-]?clouds?", "", text)))
    for role in (*MASKS, "ndvi"):
        if role in roles:
            return role
    return roles.pop() if len(roles) == 1 else None


def family_of(stem: str) -> str:
    """What the files of one scene share: their name without band and resolution."""
    rest = re.sub(r"(?<![a-z0-9])[126]0m(?![a-z0-9])", "", _WORD.sub("", stem.lower()))
    return re.sub(r"[\W_]+", "", rest)


def time_in(texts: Iterable[str]) -> date | None:
    """The first date, year first, in these texts; a `datetime` if it has a time of day."""
    for text in texts:
        for found in _TIME.finditer(text):
            year, _, month, day, hour, minute, second, zone = found.groups()
            with suppress(ValueError):  # eight digits that are no date
                if hour is None:
                    return date(int(year), int(month), int(day))
                stamp = f"{year}{month}{day}T{hour}{minute}{second}{zone or 'Z'}"
                return datetime.fromisoformat(stamp)
    return None


def parse_bands(text: str) -> dict[int, str]:
    roles: dict[int, str] = {}
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\w+)\s*=\s*([1-9]\d{0,4})\s*", part)
        role = found and role_of(found[1])
        if not found or role not in ROLES or int(found[2]) in roles or role in roles.values():
            raise InputError(
                "--bands",
                f"{part!r} is not understood; write red=3,nir=4,scl=5, with a different band, "
                f"counted from 1, for any of {', '.join(ROLES)}",
            )
        roles[int(found[2])] = str(role)
    return roles
