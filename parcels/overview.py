"""A season's claims as arrays in memory, so that the map need not read every row of the database.

Publishing a run stores the arrays. A web process loads them once, and before each use reads again
only the claims that have changed since, so it is never behind the database.
"""

import io
import itertools
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import Count, F, FloatField, Func, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from core.actors import STAFF, Actor
from parcels.models import Claim, ClaimChange, Season, StoredOverview
from parcels.packing import MARKER_KINDS
from parcelwatch.claims.marker_kinds import Marker

FILTERS = {"season", "crop", "status", "verdict", "marker"}
SEASONS_IN_MEMORY = 8
BATCH_ROWS = 50_000
WORDS = ("crop", "status", "verdict")
EDGES = {"west": "ST_XMin", "south": "ST_YMin", "east": "ST_XMax", "north": "ST_YMax"}
NUMBERS = {"pk": "i8", "priority": "f8", "marker_bits": "i2"} | dict.fromkeys(EDGES, "f4")
PLACE_BITS = 32  # `x` and `y` number the tiles of this zoom
NO_PRIORITY = -2.0  # below that of any assessment


@dataclass(frozen=True)
class Overview:
    """The columns in `WORDS` hold positions in `words`."""

    columns: dict[str, NDArray[Any]]
    words: list[str]

    @classmethod
    def read(cls, season: Season, which: Q, words: list[str]) -> Self:
        from core.bulk import read_rows  # pandas, which few requests need

        claims = Claim.objects.assessed_for(Actor.operator(season.organisation))
        rows = claims.filter(which, parcel__season=season).annotate(
            priority=Coalesce(F("current__priority"), NO_PRIORITY),
            marker_bits=Coalesce(F("current__marker_bits"), 0),
            **{
                edge: Func("parcel__geometry", function=function, output_field=FloatField())
                for edge, function in EDGES.items()
            },
        )
        names = [*NUMBERS, *WORDS, "parcel__longitude", "parcel__latitude"]
        stream = read_rows(rows.values_list(*names))
        codes = {word: code for code, word in enumerate(words)}
        batches = [_columns(dict.fromkeys(names, ()), codes)]
        while batch := list(itertools.islice(stream, BATCH_ROWS)):
            batches.append(_columns(dict(zip(names, zip(*batch, strict=True), strict=True)), codes))
        return cls(_joined(batches), list(codes))

    def updated(self, season: Season, changes: QuerySet[ClaimChange]) -> Self:
        fresh = self.read(season, Q(pk__in=changes.values("claim_id")), self.words)
        kept = ~np.isin(self.columns["pk"], fresh.columns["pk"])
        unchanged = {name: column[kept] for name, column in self.columns.items()}
        return type(self)(_joined([unchanged, fresh.columns]), fresh.words)

    def choose(self, filters: dict[str, Any]) -> NDArray[np.bool_]:
        """What `ClaimFilter` would choose within the season."""
        chosen = np.ones(len(self.columns["pk"]), bool)
        for name in filters.keys() & WORDS:
            wanted = filters[name] if name == "status" else [filters[name]]
            chosen &= np.array([word in wanted for word in self.words]).take(self.columns[name])
        if "marker" in filters:
            bit = 1 << MARKER_KINDS.index(Marker(filters["marker"]))
            chosen &= self.columns["marker_bits"] & bit > 0
        return chosen

    def counts(self, name: str, chosen: NDArray[np.bool_]) -> dict[str, int]:
        counts = np.bincount(self.columns[name][chosen]).tolist()
        return {word: count for word, count in zip(self.words, counts, strict=False) if count}

    def bounds(self, chosen: NDArray[np.bool_]) -> list[float] | None:
        """To about a metre."""
        if not chosen.any():
            return None
        picks = zip(EDGES, (np.min, np.min, np.max, np.max), strict=True)
        return [round(float(pick(self.columns[edge][chosen])), 6) for edge, pick in picks]


@dataclass
class _Loaded:
    key: UUID | None = None
    overview: Overview | None = None
    last_change: int = 0
    change_count: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


def store_overview(season: Season) -> None:
    """Call it in the transaction that made a run current."""
    # Forget first: a change that commits in between is then read now and noted too, never lost.
    ClaimChange.objects.filter(season_id=season.pk).delete()
    with connection.cursor() as cursor:
        # The planner has no statistics of the new run yet, and would take it for a single row.
        cursor.execute("SET LOCAL enable_nestloop = off")
        overview, packed = Overview.read(season, Q(), [""]), io.BytesIO()
        cursor.execute("SET LOCAL enable_nestloop = DEFAULT")
    arrays: dict[str, Any] = overview.columns | {"words": np.array(overview.words)}
    np.savez(packed, **arrays)
    StoredOverview.objects.filter(season=season).delete()
    StoredOverview.objects.create(season=season, columns=packed.getvalue())


def overview_for(actor: Actor, season: Season) -> Overview | None:
    """None before the first run, and for farmers, who see less than it holds."""
    if actor.role not in STAFF or season.organisation_id != actor.organisation.pk:
        return None
    key = StoredOverview.objects.filter(season=season).values_list("pk", flat=True).first()
    if key is None:
        return None
    loaded = _slot(season.pk)
    with loaded.lock:
        if loaded.key != key:
            loaded.overview, loaded.key = _load(key), key
            loaded.last_change = loaded.change_count = 0
        _catch_up(loaded, season)
        return loaded.overview


@lru_cache(SEASONS_IN_MEMORY)
def _slot(season_id: int) -> _Loaded:
    return _Loaded()


def _load(key: UUID) -> Overview | None:
    """None if a new run has just replaced it."""
    packed = StoredOverview.objects.filter(pk=key).values_list("columns", flat=True).first()
    if packed is None:
        return None
    columns = dict(np.load(io.BytesIO(packed)))
    return Overview(columns, columns.pop("words").tolist())


def _catch_up(loaded: _Loaded, season: Season) -> None:
    changes = ClaimChange.objects.filter(season_id=season.pk)
    now = changes.aggregate(
        last=Max("pk", default=0),
        count=Count("pk"),
        earlier=Count("pk", filter=Q(pk__lte=loaded.last_change)),
    )
    if loaded.overview is None or now["count"] == loaded.change_count:
        return
    # Ids are drawn before their transactions commit, so an earlier one may turn up late.
    if now["earlier"] == loaded.change_count:
        changes = changes.filter(pk__gt=loaded.last_change)
    loaded.overview = loaded.overview.updated(season, changes)
    loaded.last_change, loaded.change_count = now["last"], now["count"]


def _columns(values: dict[str, tuple], codes: dict[str, int]) -> dict[str, NDArray[Any]]:
    columns = {name: np.array(values[name], kind) for name, kind in NUMBERS.items()}
    for name in WORDS:
        coded = [codes.setdefault(word or "", len(codes)) for word in values[name]]
        columns[name] = np.array(coded, "i4")
    across = np.array(values["parcel__longitude"]) / 360 + 0.5
    down = 0.5 - np.arcsinh(np.tan(np.radians(values["parcel__latitude"]))) / (2 * np.pi)
    for name, share in ("x", across), ("y", down):
        columns[name] = (share * 2**PLACE_BITS).clip(0, 2**PLACE_BITS - 1).astype("u4")
    return columns


def _joined(parts: list[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
