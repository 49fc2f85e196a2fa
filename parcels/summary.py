"""A season at a glance, for the map's legend, filters and progress."""

from typing import Any

from django.contrib.gis.db.models import Extent
from django.db.models import Count, QuerySet

from core.actors import Actor
from core.models import Job
from parcels.models import Claim, Season, Status
from parcels.overview import overview_filters, overview_for


def summarise(
    actor: Actor, season: Season, chosen: QuerySet, filters: dict[str, Any]
) -> dict[str, Any]:
    """Statuses and bounds are those of the claims `chosen` by `filters`; crops are of them all."""
    overview, wanted = overview_for(actor, season), overview_filters(actor, filters)
    if overview and wanted is not None:
        counts, bounds = overview.statuses_and_bounds(wanted)
    else:
        counts, bounds = _counts_and_bounds(chosen.filter(parcel__season=season))
    if overview:
        crops = overview.crop_counts()
    else:
        everything = Claim.objects.visible_to(actor).filter(parcel__season=season)
        crops = dict(everything.values_list("crop").annotate(Count("pk")))
    return {
        "bounds": bounds,
        "statuses": {status: counts.get(status, 0) for status in Status.values},
        "crops": [{"crop": crop, "count": count} for crop, count in sorted(crops.items())],
        "current_run": season.current_run_id,
        "work": _work(actor, season),
    }


def _counts_and_bounds(claims: QuerySet) -> tuple[dict[str, int], list[float] | None]:
    groups = claims.order_by().values("status")
    groups = groups.annotate(count=Count("*"), box=Extent("parcel__geometry"))
    edges = zip(*(group["box"] for group in groups), strict=True)
    bounds = [pick(edge) for pick, edge in zip((min, min, max, max), edges, strict=False)]
    return {group["status"]: group["count"] for group in groups}, bounds or None


def _work(actor: Actor, season: Season) -> Job | None:
    """The job in progress, or else the season's last run if it failed."""
    visible = Job.objects.visible_to(actor).order_by("pk")
    last_run = visible.filter(run__season=season).last()
    failed_run = last_run if last_run and last_run.state == Job.State.FAILED else None
    return visible.unfinished().first() or failed_run
