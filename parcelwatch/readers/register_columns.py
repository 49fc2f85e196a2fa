"""Settles which columns of a register hold the ids and the crops. It never guesses."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from parcelwatch.readers.candidates import crop_candidates, filled_values, id_candidates
from parcelwatch.readers.columns import Column, list_titles
from parcelwatch.readers.report import Report, quoted

ROW_ID = "fid"
LISTED_WITH_EXAMPLE = 8
OWN_ID = Column("parcel_id", ("parcel_id",))
OWN_CROP = Column("crop", ("crop",))
FIBOA_CROP = Column("crop", ("crop:name", "crop:code"))
FIBOA_ID = Column("parcel_id", ("id",))
INSPIRE_CROP = Column("crop", ("specificLandUse_title", "specificLandUse"))
INSPIRE_ID = Column("parcel_id", ("localId", "inspireId_localId"))
OPTIONAL = [Column(key, (key,), required=False) for key in ("season", "altitude", "holding")]


@dataclass(frozen=True)
class RegisterColumns:
    """Called with a file's first rows, it gives the columns to read."""

    id_column: str | None
    crop_column: str | None
    crop_required: bool
    report: Report

    def __call__(self, sample: pd.DataFrame) -> list[Column]:
        if len(sample) == 0:
            raise self.report.refuse("the file holds no features")
        wanted = [*self._id(sample), *self._crop(sample), *OPTIONAL]
        self.report.raise_errors()
        return wanted

    @property
    def ids_may_repeat(self) -> bool:
        """A column that the user names may hold field blocks; `parcel_id` promises more."""
        return self.id_column is not None and not OWN_ID.positions([self.id_column])

    def _id(self, sample: pd.DataFrame) -> list[Column]:
        header = _header(sample)
        if self.id_column:
            named = Column("parcel_id", (self.id_column,), required=False)
            if named.positions(header) or self.id_column.casefold() == ROW_ID:
                return [named]
        else:
            for standard in (OWN_ID, INSPIRE_ID):
                if standard.positions(header):
                    return [standard]
        candidates = id_candidates(sample)
        if not self.id_column:
            alone = len(candidates) == 1 and FIBOA_ID.positions(candidates)
            if FIBOA_ID.positions(header) and (alone or FIBOA_CROP.positions(header)):
                return [FIBOA_ID]
            if candidates in ([], [ROW_ID]):
                return []
        self._ask(sample, self.id_column or "parcel_id", candidates, "id")
        return []

    def _crop(self, sample: pd.DataFrame) -> list[Column]:
        choices: Sequence[Column] = (OWN_CROP, _fiboa_crop(sample), INSPIRE_CROP)
        if self.crop_column:
            choices = [Column("crop", (self.crop_column,))]
        elif not self.crop_required:
            return []
        for column in choices:
            if column.positions(_header(sample)):
                return [column]
        self._ask(sample, self.crop_column or "crop", crop_candidates(sample), "crop")
        return []

    def _ask(self, sample: pd.DataFrame, missing: str, candidates: list[str], role: str) -> None:
        header = _header(sample)
        likely = candidates[:LISTED_WITH_EXAMPLE]
        examples = [_with_example(title, sample.iloc[:, header.index(title)]) for title in likely]
        offer = list_titles(header)
        if likely:
            offer = f"the candidates, best first, are {', '.join(examples)}"
        self.report.error(
            f"there is no column {quoted(missing)}; {offer}. "
            f"Choose the {role} column (--{role}-column)"
        )


def _fiboa_crop(sample: pd.DataFrame) -> Column:
    """Names are easier to read, but only the code is sure to be there."""
    names = sample.get("crop:name")
    if names is not None and len(filled_values(names)) == len(sample):
        return FIBOA_CROP
    return Column("crop", FIBOA_CROP.names[::-1])


def _header(sample: pd.DataFrame) -> list[str]:
    return [str(title) for title in sample.columns]


def _with_example(title: str, column: pd.Series) -> str:
    return f"{quoted(title)} (such as {quoted(filled_values(column).iloc[0])})"
