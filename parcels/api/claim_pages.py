"""Pages of claims, without model instances: first a page's ids, then their rows.

Only SQL is remembered between requests. Every answer is read from the database.
"""

from functools import lru_cache
from types import SimpleNamespace
from typing import Any, cast

from django.contrib.postgres.fields import ArrayField
from django.db.models import BigIntegerField, F
from django_filters.utils import translate_validation
from rest_framework.request import Request

from core.actors import Actor
from core.api.columns import columns_of
from core.api.paging import KeysetPagination, Walk, page_size
from core.api.statements import AnyOf, Slot, Statement
from parcels.api.claim_shapes import ClaimSerializer, fit_to_reader
from parcels.api.filters import ClaimFilter
from parcels.models import Claim, Season
from parcels.packing import unpack_markers

CALLERS_REMEMBERED, LISTS_REMEMBERED, MARKERS_REMEMBERED = 256, 512, 16_384
COLUMNS = {
    name: column.replace("assessment__", "current__")
    for name, column in columns_of(
        ClaimSerializer, markers="current__markers", locked="parcel__season"
    ).items()
}
Runs = tuple[tuple[int, int | None], ...]  # each season's id, and its current run's

_markers = lru_cache(MARKERS_REMEMBERED)(unpack_markers)


def page_of_claims(request: Request, paginator: KeysetPagination) -> list[dict[str, Any]]:
    """The same rows as `ClaimSerializer` gives."""
    actor, given = cast(Actor, request.auth), request.query_params
    seasons = _seasons(actor).rows()
    runs = tuple((season, run) for season, run, _ in seasons)
    filters = tuple((name, given[name]) for name in ClaimFilter.base_filters if name in given)
    ids = paginator.paginate_ids(_walks(actor, runs, filters, page_size(request)), request)
    found = _claims(actor, runs).rows(ids=f"{{{','.join(map(str, ids))}}}") if ids else []
    locked = {season: Season(lock_date=lock_date).locked for season, _, lock_date in seasons}
    by_id = {values[0]: dict(zip(COLUMNS, values, strict=True)) for values in found}
    rows = [by_id[pk] for pk in ids if pk in by_id]
    for row in rows:
        row["locked"] = locked[row["locked"]]
        if row["markers"] is not None:
            row["markers"] = _markers(row["markers"])
    return fit_to_reader(rows, actor)


@lru_cache(CALLERS_REMEMBERED)
def _seasons(actor: Actor) -> Statement:
    seasons = Season.objects.visible_to(actor)
    return Statement(seasons.values_list("pk", "current_run", "lock_date"), prepared=True)


@lru_cache(LISTS_REMEMBERED)
def _walks(actor: Actor, runs: Runs, filters: tuple[tuple[str, str], ...], size: int) -> list[Walk]:
    """One for each season, since an index holds the order within a season only."""
    chosen = ClaimFilter(dict(filters), Claim.objects.none(), request=SimpleNamespace(auth=actor))
    if not chosen.is_valid():
        raise translate_validation(chosen.errors)
    walks = []
    for season, run in runs or [(0, None)]:
        claims = Claim.objects.assessed_for(actor, [run]).filter(parcel__season=season)
        walks.append(Walk(chosen.filter_queryset(claims.order_by("pk")), size))
    return walks


@lru_cache(CALLERS_REMEMBERED)
def _claims(actor: Actor, runs: Runs) -> Statement:
    is_listed = AnyOf(F("pk"), Slot("ids", ArrayField(BigIntegerField())))
    claims = Claim.objects.assessed_for(actor, [run for _, run in runs]).filter(is_listed)
    return Statement(claims.values_list(*COLUMNS.values()), prepared=True)
