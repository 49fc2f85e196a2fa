"""Nearest neighbours on imperfect data, and Hart's condensing (1968)."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parcelwatch.frost.paper_fuzzy import Floats, imprecision

UNKNOWN_ARC_SQUARED = 1 / 3  # the mean over all directions
TINY = 1e-9


class Rows(NamedTuple):
    shares: Floats  # rows by attributes by corners
    directions: Floats  # rows by angles, in degrees

    def take(self, which: NDArray) -> "Rows":
        return Rows(self.shares[which], self.directions[which])


def condense(rows: Rows, labels: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The rows that suffice to classify all, tried from the most precise. In their first order."""
    order = np.argsort(imprecision(*rows), kind="stable")
    return np.sort(order[_hart(*rows.take(order), labels[order], order)])


def neighbours(known: Rows, asked: Rows, k: int) -> tuple[NDArray[np.int64], Floats]:
    """The nearest rows, and weights that sum to 1 and fall with distance and imprecision."""
    found, squared = _nearest(*known, *asked, min(k, len(known.shares)))
    weights = (1 - imprecision(*known)[found] + TINY) / (np.sqrt(squared) + TINY)
    return found, weights / weights.sum(axis=1, keepdims=True)


@njit(cache=True, nogil=True, inline="always")
def squared_distance(
    shares: Floats,
    angles: Floats,
    row: int,
    to_shares: Floats,
    to_angles: Floats,
    to: int,
    enough: float,
) -> float:
    """Stops early once it is past `enough`."""
    total = 0.0
    for at in range(shares.shape[1]):
        corners = 0.0
        for corner in range(4):
            corners += (shares[row, at, corner] - to_shares[to, at, corner]) ** 2
        total += corners / 4
        if total > enough:
            return total
    for at in range(angles.shape[1]):
        one, other = angles[row, at], to_angles[to, at]
        if np.isnan(one) != np.isnan(other):
            total += UNKNOWN_ARC_SQUARED
        elif not np.isnan(one):
            total += (min(abs(one - other), 360 - abs(one - other)) / 180) ** 2
    return total


@njit(cache=True, nogil=True)
def _hart(
    shares: Floats, angles: Floats, labels: NDArray[np.bool_], ages: NDArray[np.int64]
) -> NDArray[np.int64]:
    size = len(labels)
    kept, is_kept, count = np.zeros(size, np.int64), np.zeros(size, np.bool_), 0
    kept_shares, kept_angles = np.empty_like(shares), np.empty_like(angles)
    # Each row remembers its nearest, so later passes compare it only with newly kept rows.
    nearest, best = np.zeros(size, np.int64), np.full(size, np.inf)
    compared, before = np.zeros(size, np.int64), -1
    while count > before:
        before = count
        for row in np.flatnonzero(~is_kept):
            least = best[row]
            for at in range(compared[row], count):
                apart = squared_distance(
                    shares, angles, int(row), kept_shares, kept_angles, at, least
                )
                if apart < least or (apart == least and ages[kept[at]] < ages[nearest[row]]):
                    least, nearest[row] = apart, kept[at]
            compared[row], best[row] = count, least
            if count == 0 or labels[nearest[row]] != labels[row]:
                kept[count], is_kept[row] = row, True
                kept_shares[count] = shares[row]
                kept_angles[count] = angles[row]
                count += 1
    return kept[:count]


@njit(cache=True, nogil=True)
def _nearest(
    shares: Floats, angles: Floats, asked_shares: Floats, asked_angles: Floats, k: int
) -> tuple[NDArray[np.int64], Floats]:
    found = np.zeros((len(asked_shares), k), np.int64)
    best = np.full((len(asked_shares), k), np.inf)
    for row in range(len(asked_shares)):
        for to in range(len(shares)):
            worst = best[row, k - 1]
            apart = squared_distance(asked_shares, asked_angles, row, shares, angles, to, worst)
            if apart < worst:
                at = k - 1
                while at and apart < best[row, at - 1]:
                    best[row, at], found[row, at] = best[row, at - 1], found[row, at - 1]
                    at -= 1
                best[row, at], found[row, at] = apart, to
    return found, best
