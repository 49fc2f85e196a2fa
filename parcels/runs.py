"""Asks for a season to be scored."""

from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from core import jobs
from core.actors import Actor
from parcels.models import Run, Season
from parcelwatch.claims.settings import Preset

# An amendment is scored at once, but what it means for its neighbours can wait for company.
NEIGHBOURS_WAIT = timedelta(hours=12)


@transaction.atomic
def request_run(
    actor: Actor, season: Season, preset: Preset = Preset.DEFAULT, until: date | None = None
) -> Run:
    """Queue a run, unless the season's last run is the same and has yet to start."""
    # The row lock holds a worker back until this transaction's data is there for it to read.
    last = season.runs.select_for_update(no_key=True).order_by("pk").last()
    if last and (last.state, last.preset, last.until) == (Run.State.QUEUED, preset, until):
        return last
    run = Run(
        organisation=actor.organisation,
        requested_by=actor.name,
        season=season,
        preset=preset,
        until=until,
    )
    jobs.enqueue(run)
    return run


def rescore(actor: Actor, season: Season) -> Run | None:
    """Follow a change of inputs. Until there are signals, there is nothing to score."""
    return request_run(actor, season) if season.last_observed else None


@transaction.atomic
def request_due_runs() -> None:
    due = Season.objects.filter(current_run__outdated_at__lte=timezone.now() - NEIGHBOURS_WAIT)
    # Behind a newer run, the old one's preset and last day would undo that run.
    due = due.exclude(pk__in=Run.objects.unfinished().values("season"))
    for run in Run.objects.filter(pk__in=due.values("current_run")).defer("insight"):
        request_run(Actor.operator(run.organisation), run.season, Preset(run.preset), run.until)
        Run.objects.filter(pk=run.pk).update(outdated_at=None)
