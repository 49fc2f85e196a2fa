"""Extents and counts, from the seasons' overviews where the database would read every parcel."""

from typing import Any

import numpy as np
from django.contrib.gis.db.models import Extent
from django.db.models import QuerySet

from core.actors import Actor
from monitoring.ogc.catalogue import Collection
from parcels.models import Season
from parcels.overview import SEASONS_IN_MEMORY, Overview, overview_filters, overview_for

# An overview's edges are rounded, and clients may clip to the extent.
MARGIN_DEGREES = np.array([-1, -1, 1, 1]) * 1e-5
WORLD = np.array([180, 90, 180, 90])


def extent(actor: Actor, collection: Collection, rows: QuerySet) -> list[float] | None:
    """It holds all the rows. Where only some parcels have a row, it may be wider than they are."""
    if not rows.exists():
        return None
    overviews, rest = _split(actor, collection, rows)
    rounded = (each.statuses_and_bounds({})[1] for each in overviews)
    boxes = [(box + MARGIN_DEGREES).clip(-WORLD, WORLD).round(6) for box in rounded if box]
    if box := rest.aggregate(box=Extent(collection.geometry_field))["box"]:
        boxes.append(box)
    if not boxes:
        return None
    return [*np.min(boxes, axis=0)[:2].tolist(), *np.max(boxes, axis=0)[2:].tolist()]


def count_parcels(
    actor: Actor, collection: Collection, rows: QuerySet, filters: dict[str, Any]
) -> int:
    """Of the parcels or claims that `ClaimFilter`'s `filters` have left as `rows`."""
    wanted = overview_filters(actor, {name: filters[name] for name in filters.keys() - {"season"}})
    if wanted is None:
        return rows.count()
    overviews, rest = _split(actor, collection, rows, filters.get("season"))
    counts = (each.statuses_and_bounds(wanted)[0] for each in overviews)
    return rest.count() + sum(sum(by_status.values()) for by_status in counts)


def _split(
    actor: Actor, collection: Collection, rows: QuerySet, year: int | None = None
) -> tuple[list[Overview], QuerySet]:
    """The overviews that the actor may use, and the rows of the seasons without one."""
    if not collection.season_field:
        return [], rows
    seasons = [each for each in Season.objects.visible_to(actor) if year in (None, each.year)]
    found = {each: overview_for(actor, each) for each in seasons[:SEASONS_IN_MEMORY]}
    others = [each for each in seasons if not found.get(each)]
    rest = rows.filter(**{f"{collection.season_field}__in": others})
    return [each for each in found.values() if each], rest
