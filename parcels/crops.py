"""The crops of a season."""

from collections.abc import Iterable

from parcels.models import Claim, Season
from parcelwatch.crop_names import crop_key


def spellings(season: Season, names: Iterable[str]) -> dict[str, str]:
    """Each name as the season already spells it, if it does."""
    stored = Claim.objects.filter(parcel__season=season).values_list("crop", flat=True)
    names = set(names)
    if len(names) == 1 and stored.filter(crop__in=names).exists():  # saves reading every claim
        return {name: name for name in names}
    known = {crop_key(crop): crop for crop in stored.distinct()}
    return {name: known.get(crop_key(name), name) for name in names}
