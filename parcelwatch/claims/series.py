"""Irregular time series of many parcels, packed end to end."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

# NDVI is kept to four decimals everywhere, so that files and the database score alike.
NDVI_SCALE = 10_000


@dataclass(frozen=True)
class Series:
    """Parcel i owns `offsets[i]:offsets[i + 1]`, in date order, with no NaN or repeated date."""

    offsets: NDArray[np.int64]
    days: NDArray[np.int32]  # since 1970-01-01
    values: NDArray[np.float32]

    @classmethod
    def from_observations(
        cls, parcel: ArrayLike, dates: ArrayLike, values: ArrayLike, *, parcel_count: int
    ) -> Self:
        """Pack observations in any order. `parcel` holds row numbers; NaN values are gaps."""
        ndvi = np.asarray(values)
        seen = ~np.isnan(ndvi)
        owner = np.asarray(parcel, dtype=np.int64)[seen]
        days = np.asarray(dates, dtype="datetime64[D]")[seen].astype(np.int32)
        order = np.argsort((owner << 32) + days, kind="stable")
        rounded = np.rint(ndvi[seen][order].astype(np.float64) * NDVI_SCALE) / NDVI_SCALE
        counts = np.bincount(owner, minlength=parcel_count)
        return cls(offsets_from_counts(counts), days[order], rounded.astype(np.float32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def span(self, parcel: int) -> slice:
        return slice(self.offsets[parcel], self.offsets[parcel + 1])

    def take(self, rows: ArrayLike) -> Self:
        """The series of the parcels `rows`, in that order."""
        offsets, source = self.locate(rows)
        return type(self)(offsets, self.days[source], self.values[source])

    def locate(self, rows: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The offsets that `take` gives, and where each of its observations lies here."""
        rows = np.asarray(rows, dtype=np.int64)
        starts = self.offsets[:-1][rows]
        counts = self.offsets[1:][rows] - starts
        offsets = offsets_from_counts(counts)
        source = np.repeat(starts - offsets[:-1], counts)
        source += np.arange(len(source))
        return offsets, source

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """The same parcels, with only the marked observations."""
        kept_before = offsets_from_counts(keep)
        return type(self)(kept_before[self.offsets], self.days[keep], self.values[keep])

    def until(self, last: date) -> Self:
        return self.where(self.days <= np.datetime64(last, "D").astype(np.int32))


def offsets_from_counts(counts: ArrayLike) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
