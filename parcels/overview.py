"""A season's claims as arrays in memory, so that the map need not read every row of the database.

Publishing a run stores the arrays. A web process loads them once, and before each use reads again
only the claims that have changed since, so it is never behind the database.
"""

import io
import threading
import uuid
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from django.db import connection, transaction
from django.db.models import Q

from core.actors import STAFF, Actor
from core.bulk import fetch_binary, one_of
from core.change_log import ChangeLog, Cursor
from parcels.models import ClaimChange, Season, StoredOverview
from parcels.overview_index import PICKS, ClaimIndex, Filters, sort_by_place
from parcels.overview_table import NOBODY, STATUS_WORDS, ClaimTable

FILTERS = {"crop", "status", "verdict", "marker", "holding", "assignee", "sample"}
SEASONS_IN_MEMORY = 8
MAX_RECENT_CLAIMS = 10_000
EVERY_CLAIM = 0  # in the log, in place of a claim's id

# The planner may have no statistics of the run yet, and would take it for a single row.
# Reading by id would jump about the disk.
# Parallel workers lose as much time in passing the columns on as they gain.
PLAN_FOR_A_WHOLE_SEASON = """
    SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_sort = off;
    SET LOCAL max_parallel_workers_per_gather = 0
"""
KEY_AND_RUNS = """
    (SELECT id FROM parcels_storedoverview WHERE season_id = %(owner)s),
    EXISTS (SELECT FROM parcels_run WHERE season_id = %(owner)s)
"""
CHANGES = ChangeLog("parcels_claimchange", "season_id", "claim_id", KEY_AND_RUNS)


@dataclass(frozen=True)
class Overview:
    """It never changes, so threads share it. Changed claims move to the small second part."""

    settled: ClaimIndex
    recent: ClaimIndex

    @classmethod
    def of(cls, settled: ClaimIndex) -> Self:
        return cls(settled, ClaimIndex.of(settled.table.take(np.empty(0, int))))

    @property
    def parts(self) -> list[ClaimIndex]:
        return [self.settled, self.recent] if len(self.recent.table) else [self.settled]

    def updated(self, fresh: ClaimTable) -> Self:
        settled, recent = (
            replace(part, outdated=np.union1d(part.outdated, part.rows_of(fresh["pk"])))
            for part in (self.settled, self.recent)
        )
        changed = ClaimTable.joined([recent.current(), fresh])
        if len(changed) > MAX_RECENT_CLAIMS:
            return self.of(ClaimIndex.of(ClaimTable.joined([settled.current(), changed])))
        return type(self)(settled, ClaimIndex.of(changed))

    def statuses_and_bounds(self, filters: Filters) -> tuple[dict[str, int], list[float] | None]:
        """Bounds are to about a metre."""
        counts, outermost = Counter[str](), []
        for part in self.parts:
            chosen = part.choose(filters)
            for code, status in enumerate(STATUS_WORDS):
                counts[status] += int(np.count_nonzero(chosen & (part.table["status"] == code)))
            outermost.append((part.table, part.outermost(chosen)))
        if not counts.total():
            return counts, None
        bounds = [
            pick.reduce(np.concatenate([table[edge][rows] for table, rows in outermost]))
            for edge, pick in PICKS.items()
        ]
        return counts, [round(float(edge), 6) for edge in bounds]

    def crop_counts(self) -> dict[str, int]:
        counts = Counter[str]()
        for part in self.parts:
            gone = np.bincount(part.table["crop"][part.outdated], minlength=len(part.crop_counts))
            left = (part.crop_counts - gone).tolist()
            counts += Counter(dict(zip(part.table.crops, left, strict=False)))
        return counts


class _News(NamedTuple):
    cursor: Cursor = Cursor()
    claim_ids: list[int] = []
    key: uuid.UUID | None = None  # of the stored overview
    is_logged: bool = False  # new claims are not, until the season's first run is queued

    def continues(self, seen: Self) -> bool:
        return (self.key, self.cursor.log) == (seen.key, seen.cursor.log)


@dataclass
class _Slot:
    held: tuple[Overview | None, _News] = (None, _News())
    lock: threading.Lock = field(default_factory=threading.Lock)


def store_overview(season: Season) -> None:
    """Call it in the transaction that made a run current."""
    # Forget first: a change that commits in between is then read now and noted too, never lost.
    ClaimChange.objects.filter(season_id=season.pk).delete()
    table, by_id = sort_by_place(_read_whole(season))
    arrays: dict[str, Any] = {"by_id": by_id, "names": table.names, "crops": np.array(table.crops)}
    arrays |= table.columns
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    StoredOverview.objects.filter(season=season).delete()
    fetch_binary(
        "INSERT INTO parcels_storedoverview (id, season_id, columns) VALUES (%s, %s, %b) "
        "RETURNING id",
        [uuid.uuid4(), season.pk, packed.getbuffer()],
    )


def overview_for(actor: Actor, season: Season) -> Overview | None:
    """None for farmers, who see less than it holds, and until the first run is queued."""
    if actor.role not in STAFF or season.organisation_id != actor.organisation.pk:
        return None
    slot = _slot(season.pk)
    overview, seen = slot.held
    if overview:
        news = _news(season, seen)
        if news.continues(seen) and not news.claim_ids:
            return overview
    with slot.lock:
        overview, news = _catch_up(season, *slot.held)
        slot.held = overview, news._replace(claim_ids=[])
        return overview


def overview_filters(actor: Actor, filters: Filters) -> Filters | None:
    """`ClaimFilter`'s values as the overview takes them. None if only the database can tell."""
    if not filters.keys() <= FILTERS:
        return None
    numbers = {name: filters[name] for name in filters.keys() & {"holding", "assignee"}}
    if numbers.get("assignee") == "me":
        numbers["assignee"] = actor.user.pk if actor.user else NOBODY
    # No row has the id 0, which here stands for nobody.
    ids = {name: NOBODY if who == "none" else int(who) or -1 for name, who in numbers.items()}
    return filters | ids


@lru_cache(SEASONS_IN_MEMORY)
def _slot(season_id: int) -> _Slot:
    return _Slot()


def _news(season: Season, seen: _News) -> _News:
    cursor, claim_ids, facts = CHANGES.since(seen.cursor, season.pk)
    return _News(cursor, claim_ids, *facts)


def _catch_up(
    season: Season, overview: Overview | None, seen: _News
) -> tuple[Overview | None, _News]:
    news = _news(season, seen)
    if not news.is_logged:
        return None, _News()
    if overview and not news.continues(seen):
        return _catch_up(season, None, _News())
    if EVERY_CLAIM in news.claim_ids or (news.key is None and not overview):
        return Overview.of(ClaimIndex.of(_read_whole(season))), news
    overview = overview or _load(news.key)
    if overview is None:  # a new run has just replaced it
        return _catch_up(season, None, _News())
    if news.claim_ids:
        changed = Q(pk__in=one_of(list(set(news.claim_ids))))
        overview = overview.updated(ClaimTable.read(season, changed, overview.recent.table.crops))
    return overview, news


def _load(key: uuid.UUID | None) -> Overview | None:
    stored = fetch_binary("SELECT columns FROM parcels_storedoverview WHERE id = %s", [key])
    if not stored:
        return None
    columns = dict(np.load(io.BytesIO(stored.pop()[0])))
    by_id, names, crops = (columns.pop(name) for name in ("by_id", "names", "crops"))
    return Overview.of(ClaimIndex.of_sorted(ClaimTable(columns, names, crops.tolist()), by_id))


@transaction.atomic
def _read_whole(season: Season) -> ClaimTable:
    with connection.cursor() as cursor:
        cursor.execute(PLAN_FOR_A_WHOLE_SEASON)
    table = ClaimTable.read(season, Q(), [])
    transaction.set_rollback(True)  # which undoes the settings
    return table
