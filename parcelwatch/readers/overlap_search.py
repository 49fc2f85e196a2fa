"""Finds, for each outline, another that covers a good share of it.

Exact intersections of all neighbours would take minutes on a national register, so areas are
summed along scan lines. Each search stops at its first find, which keeps a pile of coinciding
outlines from costing the square of their number.
"""

import numpy as np
import shapely
from numba import njit
from numpy.typing import NDArray

from parcelwatch.readers import in_place

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

SCAN_LINES = 16
MAX_COMPARISONS = 200
NONE, GAVE_UP = -1, -2


def covering_outlines(outlines: NDArray[np.object_], min_share: float) -> Integers:
    """The position of an outline that covers `min_share` of each, or NONE, or GAVE_UP."""
    bounds = shapely.bounds(outlines)
    order = _nearby_together(bounds)
    outlines = outlines[order]
    # The tree is a heap: node n holds 2n and 2n + 1, and the leaves are the outlines.
    leaves = 1 << (len(outlines) - 1).bit_length()
    boxes = np.full((2 * leaves, 4), [np.inf, np.inf, -np.inf, -np.inf])
    boxes[leaves : leaves + len(outlines)] = bounds[order]
    _fill_branches(boxes)
    needed = min_share * shapely.area(outlines)
    found = np.full(len(outlines), NONE)
    # Only a batch and its neighbours are copied out as points: all would take gigabytes.
    for batch in in_place.batches(np.ones(len(outlines), bool)):
        pairs = _candidates(boxes, batch, needed, found)
        if len(pairs):
            involved, local = np.unique(pairs.ravel(), return_inverse=True)
            some = outlines[involved]
            starts = np.concatenate([[0], np.cumsum(shapely.get_num_coordinates(some))])
            points = shapely.get_coordinates(some)
            is_edge = _edge_starts(some, points, starts)
            _compare(boxes, pairs, local.reshape(-1, 2), points, is_edge, starts, needed, found)
    covering = np.empty_like(found)
    covering[order] = np.where(found < 0, found, order[np.maximum(found, 0)])
    return covering


def _nearby_together(bounds: Floats) -> Integers:
    """Z-order of the ranks, which a far-off parcel cannot squeeze into one cell."""
    ranks = (bounds[:, :2] + bounds[:, 2:]).argsort(axis=0).argsort(axis=0)
    code = np.zeros(len(bounds), np.int64)
    for bit in range(len(bounds).bit_length()):
        code |= (ranks[:, 0] >> bit & 1) << 2 * bit | (ranks[:, 1] >> bit & 1) << 2 * bit + 1
    return code.argsort()


def _edge_starts(
    outlines: NDArray[np.object_], points: Floats, starts: Integers
) -> NDArray[np.bool_]:
    """False for the last point of each ring."""
    is_edge = np.ones(len(points), bool)
    is_edge[starts[1:] - 1] = False
    # Taking outlines apart is slow, and needless where only the last point repeats the first.
    several = np.flatnonzero(_closes_early(points, starts))
    parts, owner = shapely.get_parts(outlines[several], return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    skipped = starts[several + 1] - np.cumsum(np.diff(starts)[several])
    is_edge[np.cumsum(shapely.get_num_coordinates(rings)) - 1 + skipped[owner[part]]] = False
    return is_edge


@njit(cache=True, nogil=True)
def _closes_early(points: Floats, starts: Integers) -> NDArray[np.bool_]:
    early = np.zeros(len(starts) - 1, np.bool_)
    for outline in range(len(early)):
        first = starts[outline]
        for at in range(first + 1, starts[outline + 1] - 1):
            if points[at, 0] == points[first, 0] and points[at, 1] == points[first, 1]:
                early[outline] = True
    return early


@njit(cache=True, nogil=True)
def _fill_branches(boxes: Floats) -> None:
    for node in range(len(boxes) // 2 - 1, 0, -1):
        for axis in range(2):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, axis + 2] = max(boxes[2 * node, axis + 2], boxes[2 * node + 1, axis + 2])


@njit(cache=True, nogil=True)
def _candidates(boxes: Floats, batch: Integers, needed: Floats, found: Integers) -> Integers:
    """Pairs whose boxes share enough. `found` gets GAVE_UP where there are too many to compare."""
    leaves = len(boxes) // 2
    pairs, count = np.empty((len(batch) * MAX_COMPARISONS, 2), np.int64), 0
    stack = np.empty(64, np.int64)
    for one in batch:
        own = leaves + one
        stack[0], depth, comparisons = 1, 1, 0
        while depth and found[one] == NONE:
            depth -= 1
            node = stack[depth]
            south, north = max(boxes[own, 1], boxes[node, 1]), min(boxes[own, 3], boxes[node, 3])
            width = min(boxes[own, 2], boxes[node, 2]) - max(boxes[own, 0], boxes[node, 0])
            if node == own or width <= 0 or width * (north - south) <= needed[one]:
                continue
            if node < leaves:
                stack[depth], stack[depth + 1] = 2 * node + 1, 2 * node
                depth += 2
            elif comparisons == MAX_COMPARISONS:
                found[one] = GAVE_UP
            else:
                pairs[count, 0], pairs[count, 1] = one, node - leaves
                comparisons, count = comparisons + 1, count + 1
    return pairs[:count]


@njit(cache=True, nogil=True)
def _compare(
    boxes: Floats,
    pairs: Integers,
    local_pairs: Integers,
    points: Floats,
    is_edge: NDArray[np.bool_],
    starts: Integers,
    needed: Floats,
    found: Integers,
) -> None:
    """`found` gets the first candidate that covers enough. `local_pairs` index `starts`."""
    leaves = len(boxes) // 2
    crossings = np.empty((2, SCAN_LINES, np.diff(starts).max()))
    counts = np.empty((2, SCAN_LINES), np.int64)
    for at in range(len(pairs)):
        one, other = pairs[at, 0], pairs[at, 1]
        if found[one] >= 0:
            continue
        south = max(boxes[leaves + one, 1], boxes[leaves + other, 1])
        step = (min(boxes[leaves + one, 3], boxes[leaves + other, 3]) - south) / SCAN_LINES
        for side in range(2):
            first, end = starts[local_pairs[at, side]], starts[local_pairs[at, side] + 1]
            _scan(points, is_edge, first, end, south, step, crossings[side], counts[side])
        if _shared_length(crossings, counts) * step >= needed[one]:
            found[one] = other


@njit(cache=True, nogil=True)
def _scan(
    points: Floats,
    is_edge: NDArray[np.bool_],
    first: int,
    end: int,
    south: float,
    step: float,
    crossings: Floats,
    counts: Integers,
) -> None:
    """Note where the edges cross each scan line. Heights are in lines, the first being 0."""
    counts[:] = 0
    after = (points[first, 1] - south) / step - 0.5
    for at in range(first, end - 1):
        before, after = after, (points[at + 1, 1] - south) / step - 0.5
        if is_edge[at]:
            low = int(np.ceil(min(max(min(before, after), 0), SCAN_LINES)))
            high = int(np.ceil(min(max(before, after, 0), SCAN_LINES)))
            for line in range(low, high):
                along = (line - before) / (after - before)
                x = points[at, 0] + along * (points[at + 1, 0] - points[at, 0])
                crossings[line, counts[line]] = x
                counts[line] += 1
    for line in range(SCAN_LINES):
        if counts[line] > 2:
            crossings[line, : counts[line]].sort()
        elif counts[line] == 2 and crossings[line, 0] > crossings[line, 1]:
            crossings[line, 0], crossings[line, 1] = crossings[line, 1], crossings[line, 0]


@njit(cache=True, nogil=True)
def _shared_length(crossings: Floats, counts: Integers) -> float:
    total = 0.0
    for line in range(SCAN_LINES):
        one = other = 0
        while one < counts[0, line] and other < counts[1, line]:
            end, other_end = crossings[0, line, one + 1], crossings[1, line, other + 1]
            start = max(crossings[0, line, one], crossings[1, line, other])
            total += max(0.0, min(end, other_end) - start)
            if end < other_end:
                one += 2
            else:
                other += 2
    return total
