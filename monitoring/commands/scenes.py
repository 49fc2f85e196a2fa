"""`import scenes`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from monitoring.commands.organisations import Org, operator_of
from monitoring.service import connected
from parcelwatch.commands import options, scene_options


def scenes(
    source: scene_options.Scenes,
    org: Org,
    buffer: scene_options.Buffer = None,
    keep_classes: scene_options.KeepClasses = None,
    dem: scene_options.Dem = None,
    collection: scene_options.Collection = None,
    mask: scene_options.Mask = None,
    bands: scene_options.Bands = None,
    day: scene_options.Day = None,
    offset: scene_options.Offset = None,
    season_start: options.SeasonStart = None,
    forget: Annotated[bool, typer.Option("--forget", help="Stop searching this source.")] = False,
) -> None:
    """Have the workers measure the parcels in these scenes, and in any that are added later."""
    address = _absolute(source, must_exist=not forget)
    reading = {
        "collection": collection,
        "mask": mask and _absolute(mask),
        "bands": bands,
        "day": day and day.isoformat(),
        "offset": offset,
    }
    settings = {
        "buffer_m": buffer,
        "keep_classes": keep_classes and list(scene_options.class_numbers(keep_classes)),
        "dem": dem and _absolute(dem),
    }
    with connected() as service:
        from parcels.imagery.requests import add_source, forget_source

        with operator_of(org, season_start=season_start) as actor:
            if forget:
                if not forget_source(actor, address):
                    raise typer.BadParameter(f"{org} has no source {address}")
                print("This source is searched no more. Its observations stay.")
                return
            add_source(actor, address, _given(reading), **_given(settings))
        service.announce("Extraction is queued, and scoring follows it.")


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _absolute(address: str | Path, *, must_exist: bool = True) -> str:
    """The worker runs in another folder."""
    if str(address).startswith(("http://", "https://")):
        return str(address)
    if must_exist and not Path(address).exists():
        raise typer.BadParameter(f"there is no file or folder {address}")
    return str(Path(address).resolve())
