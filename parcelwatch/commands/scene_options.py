"""Options that mean the same to every command that reads satellite scenes."""

from datetime import date
from typing import Annotated, Any

import typer

from parcelwatch.commands.options import finite, parse_day

LAST_CLASS = 11
MAX_BUFFER_M = 1_000


def class_numbers(text: str) -> tuple[int, ...]:
    """The value of a `KeepClasses`."""
    words = text.replace(",", " ").split()
    known = {str(number) for number in range(1, LAST_CLASS + 1)}
    if not words or not known.issuperset(words):
        raise typer.BadParameter(
            f"{text!r} is not a list of classes from 1 to {LAST_CLASS}, such as 4,5,6",
            param_hint="'--keep-classes'",
        )
    return tuple(sorted({int(word) for word in words}))


def _not_positive(offset: int | None) -> int | None:
    # The wrong sign would give believable but far too low NDVI.
    if offset and offset > 0:
        raise typer.BadParameter(
            f"it is added to stored values; to remove {offset}, give -{offset}"
        )
    return offset


def date_option(name: str, what: str) -> Any:
    return typer.Option(name, parser=parse_day, metavar="DATE", help=what)


Scenes = Annotated[
    str, typer.Argument(help="A folder or file of SAFE products or GeoTIFFs, or a STAC address.")
]
Buffer = Annotated[
    float | None,
    typer.Option(
        metavar="METRES",
        min=0,
        max=MAX_BUFFER_M,
        callback=finite,
        help="Shrink parcels by this and take the pixel centres inside. "
        "Without it, only pixels wholly inside count.",
    ),
]
KeepClasses = Annotated[
    str | None, typer.Option(metavar="4,5", help="The scene classes that count as clear.")
]
Dem = Annotated[
    str | None, typer.Option(metavar="PATH", help="Heights in metres: a GeoTIFF or a folder.")
]
Collection = Annotated[str | None, typer.Option(help="The STAC collection to search.")]
Mask = Annotated[str | None, typer.Option(metavar="FILE", help="The cloud mask of a GeoTIFF.")]
Bands = Annotated[
    str | None, typer.Option(help="A GeoTIFF's band numbers, such as red=3,nir=4,scl=5.")
]
Day = Annotated[date | None, date_option("--date", "The date of a GeoTIFF that names none.")]
Offset = Annotated[
    int | None,
    typer.Option(
        callback=_not_positive, help="Added to stored values, such as -1000, over the scene's own."
    ),
]
