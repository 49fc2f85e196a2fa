"""Which declared crop codes are compared as one crop."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parcelwatch.crop_names import crop_key


@dataclass(frozen=True)
class CodeUse:
    crop: str
    claims: int
    group: str | None


class CropGroups:
    """A table from codes to groups. Letter case and spacing matter in neither."""

    def __init__(self, groups: Mapping[str, str]) -> None:
        self._spelling: dict[str, str] = {}
        self._groups = {
            code: self._spelling.setdefault(crop_key(group), group)
            for code, group in groups.items()
            if crop_key(code) and crop_key(group)
        }

    def of(self, crops: NDArray[np.object_]) -> NDArray[np.object_]:
        """Each crop's group. An unmapped crop keeps its name, and joins a group of that name."""
        positions, distinct = pd.factorize(crops, use_na_sentinel=False)
        mapped = self.mapped(distinct)
        groups = [mapped.get(crop) or self._spelling.get(crop_key(crop), crop) for crop in distinct]
        return np.array(groups, dtype=object)[positions]

    def mapped(self, declared: Iterable[str]) -> dict[str, str]:
        """The group of each declared code that has one."""
        entries = matching_codes(declared, self._groups)
        return {crop: self._groups[code] for crop, code in entries.items()}

    def unmapped(self, crops: NDArray[np.object_]) -> dict[str, int]:
        """How often each code without a group is declared, commonest first."""
        counts = Counter(crops.tolist())
        return {use.crop: use.claims for use in self.uses(counts) if use.group is None}

    def uses(self, claims: Mapping[str, int]) -> list[CodeUse]:
        """Every declared or mapped code: the unmapped first, then the most often declared."""
        entries = matching_codes(claims, self._groups)
        uses = [
            CodeUse(crop, count, self._groups[entries[crop]] if crop in entries else None)
            for crop, count in claims.items()
            if crop
        ]
        undeclared = self._groups.keys() - entries.values()
        uses += [CodeUse(code, 0, self._groups[code]) for code in undeclared]
        return sorted(uses, key=lambda use: (use.group is not None, -use.claims, use.crop))


def matching_codes(codes: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each of `codes`, the one of `known` that is the same code, if there is one.

    Spreadsheets and numeric columns drop leading zeros, so `6` finds `006` and the reverse,
    unless either side tells such codes apart by holding several of them.
    """
    keys = {code: crop_key(code) for code in codes}
    exact = {crop_key(code): code for code in known}
    loose = {_without_zeros(key): code for key, code in exact.items()}
    ours, theirs = (Counter(map(_without_zeros, side)) for side in (set(keys.values()), exact))
    found = {}
    for code, key in keys.items():
        short = _without_zeros(key)
        if key in exact:
            found[code] = exact[key]
        elif ours[short] == theirs[short] == 1:
            found[code] = loose[short]
    return found


def _without_zeros(key: str) -> str:
    return (key.lstrip("0") or "0") if key.isdecimal() else key
