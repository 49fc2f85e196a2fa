"""`import parcels` and `import signals`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from monitoring.commands.organisations import Org, operator_of
from parcelwatch.commands import options
from parcelwatch.errors import Problem

app = typer.Typer(no_args_is_help=True, help="Import a file and queue the work that follows.")

File = Annotated[Path, typer.Argument(metavar="FILE", show_default=False)]


@app.command()
def parcels(
    file: File,
    org: Org,
    id_column: options.IdColumn = None,
    crop_column: options.CropColumn = None,
    crs: options.Crs = None,
    layer: options.Layer = None,
    season: options.Season = None,
) -> None:
    """Import parcels with their claims. A new organisation is created."""
    given = dict(id_column=id_column, crop_column=crop_column, crs=crs, layer=layer, season=season)  # noqa: C408
    _import("parcels", file, org, given)


@app.command()
def signals(
    file: File,
    org: Org,
    id_column: options.IdColumn = None,
    season_start: options.SeasonStart = None,
) -> None:
    """Import NDVI series of parcels that are already there."""
    _import("signals", file, org, {"id_column": id_column}, season_start)


def _import(
    kind: str, path: Path, slug: str, given: dict[str, Any], season_start: str | None = None
) -> None:
    from monitoring.service import connected
    from parcelwatch.commands.progress import show_progress, show_warnings

    with connected() as service:
        from django.utils import timezone

        from parcels.importing import files
        from parcels.models import Import, Run

        record = Import(
            kind=kind,
            file_name=path.name[-255:],
            options={name: value for name, value in given.items() if value is not None},
            started_at=timezone.now(),
        )
        with (
            show_warnings() as warn,
            show_progress() as progress,
            operator_of(slug, create=kind == "parcels", season_start=season_start) as actor,
        ):
            progress(f"Reading {kind}", 0)
            table = files.read(kind, path, str(path), record.options)
            progress("Storing", 0)
            record.organisation, record.requested_by = actor.organisation, actor.name
            files.store(actor, record, table)
            for finding in record.report:
                warn(Problem(**finding).describe(str(path)))

        counts = ", ".join(f"{count:,} {what}" for what, count in (record.counts or {}).items())
        print(f"{'Parcels' if kind == 'parcels' else 'Observations'} of {slug}: {counts}.")
        if Run.objects.visible_to(actor).unfinished().exists():
            waiting = "" if service.broker_has_workers() else " It starts when `serve` does."
            print(f"Scoring is queued.{waiting}")
