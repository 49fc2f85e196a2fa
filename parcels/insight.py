"""A season's insight into its crops, and a claim's distances to its neighbours."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from core.actors import Actor
from parcels.models import Claim, Parcel, Run, Season, Signal
from parcels.nearby import nearest_first
from parcels.packing import unpack_series
from parcelwatch.claims.settings import PRESETS, Preset, Settings

# The library chooses among these, on the ellipsoid and after dropping unusable series.
CANDIDATES_PER_PEER = 1.2


def insight_for(actor: Actor, season: Season) -> dict[str, Any] | None:
    """What the current run found, if there is one."""
    run = Run.objects.visible_to(actor).filter(pk=season.current_run_id or 0).first()
    if run is None or run.insight is None:
        return None
    return {"run": run.pk, "until": run.until, **run.insight}


def distances_for(actor: Actor, claim: Claim) -> dict[str, Any]:
    """From the stored signals, with the current run's preset and last day."""
    # The web server loads pandas and numba only when somebody asks for this.
    from parcelwatch.claims.assess import usable_observations
    from parcelwatch.claims.insight.neighbours import distances_by_crop
    from parcelwatch.claims.season import SeasonClaims
    from parcelwatch.crop_groups import CropGroups

    parcel, season = claim.parcel, claim.parcel.season
    run = Run.objects.filter(pk=season.current_run_id or 0).values_list("preset", "until")
    preset, until = run.first() or (Preset.DEFAULT, None)
    settings = PRESETS[Preset(preset)]
    observed = Parcel.objects.visible_to(actor).filter(season=season, signals__kind=Signal.NDVI)
    rows = _neighbourhood(observed, parcel, settings)
    groups = CropGroups(dict(season.crop_mappings.values_list("crop", "group")))
    own_crop = groups.of(np.array([claim.crop], dtype=object))[0]
    if not rows:
        return {"crop": own_crop, "euclidean": [], "dtw": []}
    names, crops, longitude, latitude, altitude, packed = zip(*sorted(rows), strict=True)
    claims = SeasonClaims(
        parcel_ids=np.array(names, dtype=object),
        crops=groups.of(np.array(crops, dtype=object)),
        longitude=np.array(longitude),
        latitude=np.array(latitude),
        altitude_m=np.array(altitude, dtype=float),
        series=unpack_series(packed),
    )
    claims, _ = usable_observations(claims, settings, until)
    own = np.flatnonzero(claims.parcel_ids == parcel.parcel_id)
    return {"crop": own_crop, **distances_by_crop(claims, own, settings)}


def _neighbourhood(observed: QuerySet[Parcel], parcel: Parcel, settings: Settings) -> list[Any]:
    """The parcel and those nearest to it. A wider search is made only where it is needed."""
    columns = ("parcel_id", "claim__crop", "longitude", "latitude", "altitude_m")
    wanted = observed.values_list(*columns, "signals__observations")
    others: list[Any] = []
    for radius_m in (settings.radius_m, settings.max_radius_m):
        found = nearest_first(wanted, parcel, radius_m, settings.altitude_tolerance_m)
        others = list(found[: round(settings.max_peers * CANDIDATES_PER_PEER)])
        if len(others) >= settings.min_peers * CANDIDATES_PER_PEER:
            break
    return [*wanted.filter(pk=parcel.pk), *others]
