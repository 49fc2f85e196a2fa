"""What the satellite saw of a parcel. A chip is drawn when it is first asked for, then kept."""

from datetime import date

import shapely

from parcels.models import Chip, ImageryDay, Parcel
from parcelwatch.imagery.scenes import Scene


def chip_days(parcel: Parcel, observed: list[date]) -> list[date]:
    days = ImageryDay.objects.filter(season=parcel.season_id, day__in=observed)
    return list(days.order_by("day").values_list("day", flat=True))


def chip_png(parcel: Parcel, day: date) -> bytes | None:
    """Raises `InputError` if the scene can no longer be read."""
    key = {"parcel": parcel, "claim_version": parcel.claim.version, "day": day}
    if kept := Chip.objects.filter(**key).first():
        return bytes(kept.png)
    measured = ImageryDay.objects.filter(season=parcel.season_id, day=day).first()
    if measured is None:
        return None

    from parcelwatch.imagery.chips import render_chips  # rasterio, which few requests need

    scenes = [Scene.from_json(scene) for scene in measured.scenes.values()]
    png = render_chips(scenes, shapely.from_wkb(bytes(parcel.geometry.wkb)))
    if png:
        Chip.objects.bulk_create([Chip(**key, png=png)], ignore_conflicts=True)
    return png
