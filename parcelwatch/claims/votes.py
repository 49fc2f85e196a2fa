"""Whether nearby parcels show the same thing on the same date, as they do when it is weather."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.claims.places import ground_route
from parcelwatch.claims.season import SeasonClaims

ABSTAIN, NO, YES = 0, 1, 2
GROUP_PARCELS = 32
MIN_VOTERS = 8


def carried_nearby(
    claims: SeasonClaims, votes: NDArray[np.uint8], *, share: float
) -> NDArray[np.bool_]:
    """For each observation, whether `share` of its group's votes on that date are YES or above."""
    series = claims.series
    carried = np.zeros(len(votes), np.bool_)
    if len(votes):
        # Clouds cover hill and valley alike.
        route = ground_route(claims.longitude, claims.latitude)
        first_day, last_day = int(series.days.min()), int(series.days.max())
        tally = np.zeros((last_day - first_day + 1, 2), np.int32)
        _count(route, series.offsets, series.days, first_day, votes, share, tally, carried)
    return carried


@njit(cache=True, nogil=True)
def _count(
    route: NDArray[np.int64],
    offsets: NDArray[np.int64],
    days: NDArray[np.int32],
    first_day: int,
    votes: NDArray[np.uint8],
    share: float,
    tally: NDArray[np.int32],
    carried: NDArray[np.bool_],
) -> None:
    groups = max(1, len(route) // GROUP_PARCELS)
    for group in range(groups):
        # The last takes the rest. Tiles are cut between groups, and so have the season's own.
        end = (group + 1) * GROUP_PARCELS if group + 1 < groups else len(route)
        members = route[group * GROUP_PARCELS : end]
        for parcel in members:
            for at in range(offsets[parcel], offsets[parcel + 1]):
                tally[days[at] - first_day, 0] += votes[at] != ABSTAIN
                tally[days[at] - first_day, 1] += votes[at] >= YES
        for parcel in members:
            for at in range(offsets[parcel], offsets[parcel + 1]):
                voters, ayes = tally[days[at] - first_day, 0], tally[days[at] - first_day, 1]
                carried[at] = (voters >= MIN_VOTERS) & (ayes >= share * voters)
        for parcel in members:
            for at in range(offsets[parcel], offsets[parcel + 1]):
                tally[days[at] - first_day, 0] = tally[days[at] - first_day, 1] = 0
