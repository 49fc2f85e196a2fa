"""What storing a file did."""

from collections import Counter
from dataclasses import dataclass, field

from parcels.models import Season
from parcelwatch.errors import Problem


@dataclass
class Outcome:
    warnings: list[Problem]
    counts: Counter[str] = field(default_factory=lambda: Counter(added=0, changed=0, unchanged=0))
    changed_seasons: set[Season] = field(default_factory=set)

    def add(self, season: Season, *, rows: int, added: int, changed: int) -> None:
        self.counts.update(added=added, changed=changed, unchanged=rows - added - changed)
        if added or changed:
            self.changed_seasons.add(season)
