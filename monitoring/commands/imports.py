"""`import parcels`, `signals`, `readings`, `sites` and `scouting`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitoring.commands.organisations import Org, operator_of
from monitoring.service import connected
from parcelwatch.commands import options, reading_options
from parcelwatch.commands.progress import show_progress, show_warnings
from parcelwatch.errors import Problem

if TYPE_CHECKING:
    from core.actors import Actor
    from parcels.models import Import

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


@app.command()
def readings(
    file: File,
    org: Org,
    station: Annotated[
        Path | None,
        typer.Option(metavar="STATION.json", help="Creates the station, or updates it."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="A station or probe that is already there.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="LON,LAT", help="Where new probes are.")] = None,
    parcel: Annotated[
        str | None, typer.Option(metavar="ID", help="The parcel that new probes are on.")
    ] = None,
    timezone: reading_options.Timezone = None,
    units: reading_options.Units = None,
    columns: reading_options.Columns = None,
    date_order: reading_options.DateOrder = None,
) -> None:
    """Import a weather station's or soil probes' file. --station creates a new organisation."""
    from parcelwatch.weather.station import read_station

    if station and device:
        raise typer.BadParameter("give --station or --device, not both")
    described = read_station(station) if station else None
    given = {
        "device": device,
        "at": _place(at) if at else None,
        "parcel": parcel,
        "timezone": timezone,
        "date_order": date_order,
        "units": reading_options.unit_map(units) or None,
        "columns": reading_options.column_map(columns) or None,
    }
    with connected() as service:
        from sensors.importing import import_readings

        with (
            operator_of(org, create=bool(station or at)) as actor,
            _recorded(actor, "readings", file, given) as record,
            show_progress() as progress,
        ):
            progress("Importing readings", 0)
            import_readings(actor, record, file, str(file), described)
        print(f"Readings of {org}: {_counts(record)}.")
        if not service.broker_has_workers():
            print("They are assessed when `serve` starts.")


@app.command()
def sites(file: File, org: Org) -> None:
    """Import the planting density, shade and soil pH of coffee plots."""
    _import_records("sites", file, org)


@app.command()
def scouting(file: File, org: Org) -> None:
    """Import scouting records of coffee rust: counts of leaves, or incidence."""
    _import_records("scouting", file, org)


def _import_records(kind: str, path: Path, slug: str) -> None:
    with connected():
        from django.conf import settings
        from django.utils.module_loading import import_string

        with operator_of(slug) as actor, _recorded(actor, kind, path, {}) as record:
            import_string(settings.IMPORTERS[kind])(actor, record, path, str(path))
        print(f"{record.get_kind_display()} of {slug}: {_counts(record)}.")


def _place(text: str) -> list[float]:
    try:
        longitude, latitude = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter("give LON,LAT, such as 11.25,46.4", param_hint="--at") from None
    return [longitude, latitude]


@contextmanager
def _recorded(actor: "Actor", kind: str, path: Path, given: dict[str, Any]) -> Iterator["Import"]:
    """The record for an import to fill in. Its findings are shown at the end."""
    from django.utils import timezone

    from parcels.models import Import

    record = Import(
        organisation=actor.organisation,
        requested_by=actor.name,
        kind=kind,
        file_name=path.name[-255:],
        options={name: value for name, value in given.items() if value is not None},
        started_at=timezone.now(),
    )
    yield record
    with show_warnings() as warn:
        for finding in record.report:
            warn(Problem(**finding).describe(str(path)))


def _counts(record: "Import") -> str:
    return ", ".join(f"{count:,} {what}" for what, count in (record.counts or {}).items())


def _import(
    kind: str, path: Path, slug: str, given: dict[str, Any], season_start: str | None = None
) -> None:
    with connected() as service:
        from parcels.importing import files
        from parcels.models import Run

        with (
            operator_of(slug, create=kind == "parcels", season_start=season_start) as actor,
            _recorded(actor, kind, path, given) as record,
            show_progress() as progress,
        ):
            progress(f"Reading {kind}", 0)
            table = files.read(kind, path, str(path), record.options)
            progress("Storing", 0)
            files.store(actor, record, table)

        print(f"{'Parcels' if kind == 'parcels' else 'Observations'} of {slug}: {_counts(record)}.")
        if Run.objects.visible_to(actor).unfinished().exists():
            service.announce("Scoring is queued.")
