"""Deletes what runs no longer need."""

from django.db import connection

from parcels.models import Run, RunTile, StoredNorms


def prune_after(run_ids: list[int]) -> None:
    """Keep the run before each as well, which may still be on screen."""
    for run in Run.objects.filter(pk__in=run_ids).only("season"):
        run.tiles.update(claims=b"", similarity=b"")
        earlier = Run.objects.filter(season=run.season_id, pk__lt=run.pk)
        discard(list(earlier.exclude(pk__in=replaced_by(run)).values_list("pk", flat=True)))


def replaced_by(run: Run) -> list[int]:
    """The id of the run that was current before, if any."""
    published = Run.objects.filter(season=run.season_id, pk__lt=run.pk).exclude(verdict_counts=None)
    return list(published.order_by("-pk").values_list("pk", flat=True)[:1])


def discard(run_ids: list[int]) -> None:
    """All but the runs' own records and the evidence behind decisions."""
    RunTile.objects.filter(run__in=run_ids).delete()
    StoredNorms.objects.filter(run__in=run_ids).delete()
    Run.objects.filter(pk__in=run_ids).exclude(insight=None).update(insight=None)
    with connection.cursor() as cursor:
        cursor.execute(
            """
            DELETE FROM parcels_assessment AS assessment
            WHERE run_id = ANY(%s::bigint[])
              AND NOT EXISTS (SELECT FROM parcels_review WHERE assessment_id = assessment.id)
            """,
            [run_ids],
        )
