"""Pages of claims, without model instances: first a page's ids, then their rows.

Only SQL is remembered between requests. Every answer is read from the database.
"""

from collections.abc import Iterator
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, cast

from django_filters.constants import EMPTY_VALUES
from django_filters.utils import translate_validation
from rest_framework.request import Request

from core.actors import Actor
from core.api.columns import columns_of
from core.api.paging import Keys, KeysetPagination, Walk, page_size
from core.api.statements import Statement, array_text, pk_in_slot
from parcels.api.claim_shapes import ClaimSerializer, fit_to_reader
from parcels.api.filters import WORST_FIRST, ClaimFilter
from parcels.models import Claim, Season
from parcels.overview import SEASONS_IN_MEMORY, overview_filters, overview_for
from parcels.overview_pages import OverviewWalk
from parcels.packing import unpack_markers

CALLERS_REMEMBERED, LISTS_REMEMBERED, MARKERS_REMEMBERED = 256, 512, 16_384
COLUMNS = {
    name: column.replace("assessment__", "current__")
    for name, column in columns_of(
        ClaimSerializer, markers="current__markers", locked="parcel__season"
    ).items()
}

_markers = lru_cache(MARKERS_REMEMBERED)(unpack_markers)


class _Selection:
    """One caller's filters, parsed, and the queries that they make."""

    def __init__(self, actor: Actor, given: tuple[tuple[str, str], ...], size: int) -> None:
        self.actor, self.size = actor, size
        self.chosen = ClaimFilter(
            dict(given), request=SimpleNamespace(auth=actor), queryset=Claim.objects.all()
        )
        if not self.chosen.is_valid():
            raise translate_validation(self.chosen.errors)
        values = self.chosen.form.cleaned_data.items()
        filters = {name: value for name, value in values if value not in EMPTY_VALUES}
        self.year = filters.pop("season", None)
        self.boxes = filters.pop("bbox", [])
        self.is_worst_first = self.chosen.ordering == WORST_FIRST
        is_whole_list = not self.boxes and len(filters) == int(self.is_worst_first)
        has_index = is_whole_list or "holding" in filters
        self.unindexed = None if has_index else overview_filters(actor, filters)

    def walks(self, seasons: list[Season]) -> Iterator[Keys]:
        """One for each season, since an index holds the order within a season only."""
        seasons = [season for season in seasons if self.year in (None, season.year)]
        filters = self.unindexed if len(seasons) <= SEASONS_IN_MEMORY else None
        for season in seasons:
            if filters is not None and (overview := overview_for(self.actor, season)):
                yield OverviewWalk(overview, filters, self.boxes, self.is_worst_first, self.size)
            else:
                yield _walk(self, season.pk, season.current_run_id)


_selection = lru_cache(LISTS_REMEMBERED)(_Selection)


def page_of_claims(request: Request, paginator: KeysetPagination) -> list[dict[str, Any]]:
    """The same rows as `ClaimSerializer` gives."""
    actor, asked = cast(Actor, request.auth), request.query_params
    given = tuple((name, asked[name]) for name in ClaimFilter.base_filters if name in asked)
    selection = _selection(actor, given, page_size(request))
    seasons = [Season(*values) for values in _seasons(actor).rows()]
    ids = paginator.paginate_ids(
        Claim, selection.chosen.ordering, selection.walks(seasons), request
    )
    runs = tuple(season.current_run_id for season in seasons)
    found = _claims(actor, runs).rows(ids=array_text(ids)) if ids else []
    locked = {season.pk: season.locked for season in seasons}
    by_id = {values[0]: dict(zip(COLUMNS, values, strict=True)) for values in found}
    rows = [by_id[pk] for pk in ids if pk in by_id]
    for row in rows:
        row["locked"] = locked[row["locked"]]
        if row["markers"] is not None:
            row["markers"] = _markers(row["markers"])
    return fit_to_reader(rows, actor)


@lru_cache(CALLERS_REMEMBERED)
def _seasons(actor: Actor) -> Statement:
    return Statement(Season.objects.visible_to(actor).values_list(), prepared=True)


@lru_cache(LISTS_REMEMBERED)
def _walk(selection: _Selection, season: int, run: int | None) -> Walk:
    claims = Claim.objects.assessed_for(selection.actor, [run]).filter(parcel__season=season)
    return Walk(selection.chosen.filter_queryset(claims.order_by("pk")), selection.size)


@lru_cache(CALLERS_REMEMBERED)
def _claims(actor: Actor, runs: tuple[int | None, ...]) -> Statement:
    claims = Claim.objects.assessed_for(actor, runs).filter(pk_in_slot("ids"))
    return Statement(claims.values_list(*COLUMNS.values()), prepared=True)
