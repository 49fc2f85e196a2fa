"""What the `crops` command finds in one season, as tables and as a sheet of figures."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from parcelwatch.claims.assess import usable_observations
from parcelwatch.claims.insight.description import describe
from parcelwatch.claims.insight.groups import SuggestedGroup, suggest_groups
from parcelwatch.claims.insight.matrix import Separability
from parcelwatch.claims.insight.neighbours import Distances, distances_by_crop
from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import Similarity, score_similarity
from parcelwatch.crop_names import crop_key
from parcelwatch.inputs import SeasonInput

if TYPE_CHECKING:
    from parcelwatch.plots import Sheet  # matplotlib: only for those who draw

DISTANCE_COLUMNS = [
    "measure",
    "neighbour_crop",
    "count",
    "first_quartile",
    "median",
    "third_quartile",
]


class NotInSeasonError(LookupError):
    """A parcel or crop was asked for that the season does not have."""


@dataclass(frozen=True)
class CropStudy:
    """Parcels are scored when first needed; distances alone need no scores."""

    season: SeasonInput
    claims: SeasonClaims  # with the observations that may be scored
    settings: Settings

    @classmethod
    def of(cls, season: SeasonInput, settings: Settings, until: date | None = None) -> Self:
        return cls(season, usable_observations(season.claims, settings, until)[0], settings)

    @cached_property
    def similarity(self) -> Similarity:
        return score_similarity(self.claims, self.settings)

    @cached_property
    def separability(self) -> Separability:
        return Separability.of(self.similarity)

    @cached_property
    def groups(self) -> list[SuggestedGroup]:
        return suggest_groups(self.separability)

    def matrix_table(self) -> pd.DataFrame:
        return self.separability.table().assign(season=self.season.year)

    def group_table(self) -> pd.DataFrame:
        """Every declared code with its group, once the suggestions are applied."""
        suggested = {crop: group["name"] for group in self.groups for crop in group["crops"]}
        codes = dict(zip(self.season.rows["crop"], self.claims.crops, strict=True))
        rows = [(code, suggested.get(crop, crop)) for code, crop in sorted(codes.items()) if code]
        return pd.DataFrame(rows, columns=["crop", "group"])

    def crop_named(self, name: str) -> str:
        """The crop or group as the season spells it. A grouped code stands for its group."""
        codes = dict(zip(self.season.rows["crop"], self.claims.crops, strict=True))
        names = codes | {crop: crop for crop in codes.values()}
        known = {crop_key(spelling): crop for spelling, crop in names.items() if spelling}
        if crop_key(name) not in known:
            close = difflib.get_close_matches(crop_key(name), known, cutoff=0.3)
            hint = f"; the closest names are {', '.join(map(repr, close))}" if close else ""
            raise NotInSeasonError(f"no parcel claims {name!r}{hint}")
        return known[crop_key(name)]

    def crop_of(self, parcel_id: str) -> str:
        crops = self.claims.crops[self.claims.parcel_ids == parcel_id]
        if not len(crops):
            raise NotInSeasonError(f"no parcel has the id {parcel_id!r}")
        return crops[0]

    def parcel_distances(self, parcel_id: str) -> Distances:
        rows = np.flatnonzero(self.claims.parcel_ids == parcel_id)
        return distances_by_crop(self.claims, rows, self.settings)

    def crop_distances(self, crop: str) -> Distances:
        rows = np.flatnonzero(self.claims.crops == crop)
        return distances_by_crop(self.claims, rows, self.settings)

    def distance_table(self, distances: Distances) -> pd.DataFrame:
        measures = {"euclidean": distances["euclidean"], "dtw": distances["dtw"]}
        rows = [
            (measure, entry["crop"], entry["count"], *entry["quartiles"])
            for measure, entries in measures.items()
            for entry in entries
        ]
        return pd.DataFrame(rows, columns=DISTANCE_COLUMNS).assign(season=self.season.year)

    def draw_overview(self, sheet: "Sheet") -> None:
        insight = describe(self.similarity, self.separability)
        sheet.add_matrix("Which crops can be told apart", insight)
        sheet.add_scores("Scores under the claim (green) and under its closest rivals", insight)

    def draw_rivals(self, sheet: "Sheet", crop: str, rivals: Sequence[str] = ()) -> None:
        insight = describe(self.similarity, self.separability, [crop, *rivals])
        sheet.add_rivals("Scores under the claim (green) and other crops", insight, crop, rivals)
