"""A season at a glance, for the map's legend, filters and progress."""

from typing import Any

from django.contrib.gis.db.models import Extent
from django.db.models import Count, QuerySet

from core.actors import Actor
from core.models import Job
from parcels.models import Claim, Season, Status


def summarise(actor: Actor, season: Season, chosen: QuerySet) -> dict[str, Any]:
    """Statuses and bounds are those of the `chosen` claims; the crops are all there are."""
    chosen = chosen.filter(parcel__season=season)
    groups = chosen.values("status").annotate(count=Count("*"), box=Extent("parcel__geometry"))
    counts = {group["status"]: group["count"] for group in groups}
    edges = zip(*(group["box"] for group in groups), strict=True)
    everything = Claim.objects.visible_to(actor).filter(parcel__season=season)
    return {
        "bounds": [pick(edge) for pick, edge in zip((min, min, max, max), edges)] or None,  # noqa: B905
        "statuses": {status: counts.get(status, 0) for status in Status.values},
        "crops": everything.values("crop").annotate(count=Count("*")).order_by("crop"),
        "current_run": season.current_run_id,
        "work": _work(actor, season),
    }


def _work(actor: Actor, season: Season) -> Job | None:
    """The job in progress, or else the season's last run if it failed."""
    visible = Job.objects.visible_to(actor).order_by("pk")
    last_run = visible.filter(run__season=season).last()
    failed_run = last_run if last_run and last_run.state == Job.State.FAILED else None
    return visible.unfinished().first() or failed_run
