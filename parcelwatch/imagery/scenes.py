"""What a scene is, whichever file or catalogue it came from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, Self

Bounds = tuple[float, float, float, float]  # west, south, east and north, in degrees


class MaskKind(StrEnum):
    CLASSES = "classes"  # Sentinel-2's scene classification
    CLOUD = "cloud"  # 0 is clear


@dataclass(frozen=True)
class Band:
    """One layer of a raster. Its value is `stored * scale + offset`, wherever there is data."""

    address: str  # as GDAL opens it
    driver: str  # the only GDAL driver that may open it
    index: int = 1
    scale: float = 1.0
    offset: float = 0.0
    nodata: float | None = None  # beside NaN and whatever the file declares


@dataclass(frozen=True)
class Scene:
    """One acquisition of one tile. It has `red` and `nir`, or else `ndvi`, on one grid."""

    id: str  # the same each time that it is found
    day: date  # local solar date, so that no pass is cut in two by midnight UTC
    sensed: datetime | None = None
    baseline: float = 0.0  # of processing; the newer product of a pass wins
    red: Band | None = None
    nir: Band | None = None
    ndvi: Band | None = None
    mask: Band | None = None  # on any grid of the same CRS
    mask_kind: MaskKind = MaskKind.CLASSES
    green: Band | None = None  # these two colour the chips
    blue: Band | None = None

    def to_json(self) -> dict[str, Any]:
        sensed = self.sensed and self.sensed.isoformat()
        return asdict(self) | {"day": self.day.isoformat(), "sensed": sensed}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        typed: dict[str, Any] = {
            name: Band(**value) for name, value in stored.items() if isinstance(value, dict)
        }
        typed["day"] = date.fromisoformat(stored["day"])
        typed["sensed"] = stored["sensed"] and datetime.fromisoformat(stored["sensed"])
        typed["mask_kind"] = MaskKind(stored["mask_kind"])
        return cls(**stored | typed)


def by_day(scenes: Iterable[Scene]) -> dict[date, list[Scene]]:
    days = defaultdict(list)
    for scene in sorted(scenes, key=lambda scene: (scene.day, scene.id)):
        days[scene.day].append(scene)
    return dict(days)
