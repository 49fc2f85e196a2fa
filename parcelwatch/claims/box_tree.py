"""A tree of bounding boxes over points whose order already keeps neighbours together."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

LEAF_SIZE = 16


class BoxTree(NamedTuple):
    """Node 1 is the root, and node n has the children 2n and 2n + 1."""

    points: NDArray[np.float64]  # x, y, z and altitude, which may be NaN
    low: NDArray[np.float64]  # the corners of each node's box
    high: NDArray[np.float64]

    @classmethod
    def over(cls, points: NDArray[np.float64]) -> Self:
        starts = np.arange(0, len(points), LEAF_SIZE)
        leaves = 1 << max(len(starts) - 1, 0).bit_length()
        corners = []
        for extreme, empty in ((np.minimum, np.inf), (np.maximum, -np.inf)):
            corner = np.full((2 * leaves, 4), empty)
            corner[leaves : leaves + len(starts)] = extreme.reduceat(points, starts)
            level = leaves
            while level > 1:
                children = corner[level : 2 * level]
                corner[level // 2 : level] = extreme(children[::2], children[1::2])
                level //= 2
            corners.append(corner)
        return cls(points, *corners)


@njit(cache=True, nogil=True)
def search(
    tree: BoxTree,
    centre: NDArray[np.float64],
    radius_m: float,
    altitudes_m: tuple[float, float],
    slots: NDArray[np.int64],
) -> int:
    """List the points in a ball and a range of altitudes, in ascending order, and count them.

    An unknown altitude, on either side, compares as false and so passes.
    """
    points, low, high = tree
    lowest, highest = altitudes_m
    leaves, found, node = len(low) // 2, 0, 1
    while node:
        square = 0.0
        for axis in range(3):
            outside = max(low[node, axis] - centre[axis], centre[axis] - high[node, axis])
            square += max(outside, 0.0) ** 2
        if not (square > radius_m**2 or high[node, 3] < lowest or low[node, 3] > highest):
            if node < leaves:
                node *= 2
                continue
            first = (node - leaves) * LEAF_SIZE
            for slot in range(first, min(first + LEAF_SIZE, len(points))):
                square = 0.0
                for axis in range(3):
                    square += (points[slot, axis] - centre[axis]) ** 2
                altitude = points[slot, 3]
                slots[found] = slot
                found += not ((square > radius_m**2) | (altitude < lowest) | (altitude > highest))
        while node & 1:
            node //= 2
        node += node > 0
    return found
