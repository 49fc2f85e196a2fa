"""A parcel's observed series, with the deviation and count of its pixels where they are known."""

from collections.abc import Mapping

from parcels.models import Signal
from parcels.packing import OBSERVATION, unpack_columns
from parcelwatch.claims.series import NDVI_SCALE


def unpack_measurements(packed_by_kind: Mapping[str, bytes]) -> dict[str, list]:
    stored = {kind: unpack_columns(packed, OBSERVATION) for kind, packed in packed_by_kind.items()}
    series = stored.get(Signal.NDVI, {"dates": [], "ndvi": []})

    def on_its_dates(kind: str) -> list[float | None]:
        known = dict(zip(*stored.get(kind, {}).values(), strict=True))
        return [known.get(day) for day in series["dates"]]

    pixels = [count and round(count * NDVI_SCALE) for count in on_its_dates(Signal.PIXELS)]
    return series | {"ndvi_std": on_its_dates(Signal.NDVI_STD), "pixels": pixels}
