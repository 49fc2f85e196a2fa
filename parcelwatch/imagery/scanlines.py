"""Kernels that turn outlines into runs of pixels, and sum a scene along those runs."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.imagery.grids import Floats, Rows

Runs = NDArray[np.int16]  # line, first column, and the column after the last

# An outline drawn along pixel edges keeps those pixels, although its coordinates were rounded.
GRAZE_PIXELS = 1e-3
CROSSING, BORDER = 1, 2

NO_DATA, HIDDEN, CLEAR = 0, 1, 2  # what a mask says of a pixel
COUNT, SUM, SQUARES, WITH_DATA, NEGATIVE, TOO_BRIGHT = range(6)
TOTALS = 6
NEGATIVE_REFLECTANCE = -0.01  # atmospheric correction alone seldom overshoots further


@njit(cache=True, nogil=True)
def trace(
    x: Floats,
    y: Floats,
    ring_ends: NDArray[np.bool_],
    spans: Rows,
    boxes: Rows,
    left: int,
    top: int,
    whole_pixels: bool,
) -> tuple[Runs, Rows]:
    """The runs of each outline within its box, counted from `left` and `top`, and their starts.

    An outline is a span of vertices. One with a single vertex is a point, and takes its box.
    """
    runs = np.empty((64 * len(spans), 3), np.int16)
    starts = np.zeros(len(spans) + 1, np.int64)
    count = 0
    for at in range(len(spans)):
        west, north, east, south = boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]
        width, height = east - west, south - north
        marks = np.zeros((height, width + 1), np.uint8)
        if spans[at, 1] - spans[at, 0] == 1:
            marks[0, 0] = CROSSING
        for vertex in range(spans[at, 0], spans[at, 1] - 1):
            if not ring_ends[vertex]:
                upper = vertex + (y[vertex] > y[vertex + 1])
                lower = 2 * vertex + 1 - upper
                x0, y0 = x[upper] - west, y[upper] - north
                _mark_edge(marks, x0, y0, x[lower] - west, y[lower] - north, whole_pixels)
        most = count + height * (width // 2 + 1)
        if most > len(runs):
            runs = np.concatenate((runs, np.empty((most, 3), np.int16)))
        for line in range(height):
            inside, first = 0, -1
            for column in range(width + 1):
                mark = marks[line, column]
                inside ^= mark & CROSSING
                taken = inside == 1 and mark < BORDER and column < width
                if taken and first < 0:
                    first = column
                elif not taken and first >= 0:
                    runs[count, 0] = north - top + line
                    runs[count, 1] = west - left + first
                    runs[count, 2] = west - left + column
                    count += 1
                    first = -1
        starts[at + 1] = count
    return runs[:count].copy(), starts


@njit(cache=True, nogil=True)
def _mark_edge(
    marks: NDArray[np.uint8], x0: float, y0: float, x1: float, y1: float, borders: bool
) -> None:
    """Marks where a downward edge crosses each line of centres, and the pixels that it cuts."""
    height, width = marks.shape[0], marks.shape[1] - 1
    slope = (x1 - x0) / (y1 - y0) if y1 > y0 else 0.0
    for line in range(max(math.ceil(y0 - 0.5), 0), min(math.ceil(y1 - 0.5), height)):
        column = math.ceil(x0 + (line + 0.5 - y0) * slope - 0.5)
        marks[line, min(max(column, 0), width)] ^= CROSSING
    if not borders:
        return
    graze = GRAZE_PIXELS
    for line in range(max(math.floor(y0 + graze), 0), min(math.ceil(y1 - graze), height)):
        enters = x0 if y0 >= line + graze else x0 + (line + graze - y0) * slope
        leaves = x1 if y1 <= line + 1 - graze else x0 + (line + 1 - graze - y0) * slope
        first = max(math.floor(min(enters, leaves) + graze), 0)
        for column in range(first, min(math.ceil(max(enters, leaves) - graze), width)):
            marks[line, column] |= BORDER


@njit(cache=True, nogil=True, error_model="numpy")
def sum_runs(
    runs: Runs,
    starts: Rows,
    first: NDArray[np.number],
    second: NDArray[np.number],
    coding: Floats,
    ratio: bool,
    limit: float,
    states: NDArray[np.uint8],
    state_lines: Rows,
    state_columns: Rows,
) -> Floats:
    """The totals of each outline: of NDVI from red and NIR if `ratio`, or else of `first`.

    `coding` holds each band's scale, offset and two nodata values. No value passes `limit`.
    """
    totals = np.zeros((len(starts) - 1, TOTALS))
    scale_a, offset_a, void_a, blank_a = coding[0, 0], coding[0, 1], coding[0, 2], coding[0, 3]
    scale_b, offset_b, void_b, blank_b = coding[1, 0], coding[1, 1], coding[1, 2], coding[1, 3]
    for at in range(len(totals)):
        count = with_data = negative = too_bright = 0
        total = squares = 0.0
        for run in range(starts[at], starts[at + 1]):
            line = runs[run, 0]
            state_line = state_lines[line]
            for column in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2])):
                state = states[state_line, np.uint64(state_columns[column])]
                a, b = np.float64(first[line, column]), np.float64(second[line, column])
                if state == NO_DATA or math.isnan(a + b):
                    continue
                if (a == void_a) | (a == blank_a) | (b == void_b) | (b == blank_b):
                    continue
                with_data += 1
                if state != CLEAR:
                    continue
                value, nir = a * scale_a + offset_a, b * scale_b + offset_b
                if abs(value) > limit or abs(nir) > limit:
                    too_bright += 1
                    continue
                if ratio:
                    if min(value, nir) < 1e-9:  # zero, but for rounding
                        negative += min(value, nir) < NEGATIVE_REFLECTANCE
                        continue
                    value = (nir - value) / (nir + value)
                count += 1
                total += value
                squares += value * value
        totals[at, COUNT], totals[at, SUM], totals[at, SQUARES] = count, total, squares
        totals[at, WITH_DATA], totals[at, NEGATIVE] = with_data, negative
        totals[at, TOO_BRIGHT] = too_bright
    return totals
