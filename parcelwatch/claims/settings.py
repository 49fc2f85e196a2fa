"""The choices that scoring depends on, and their two presets."""

import math
from dataclasses import dataclass
from enum import StrEnum

MOST_PEERS = 20_000  # up to here, sums over peers are exact


@dataclass(frozen=True)
class Settings:
    # Who counts as a peer.
    radius_m: float = 10_000.0
    # Where `radius_m` holds too few, the nearest `min_peers` are sought up to this far.
    max_radius_m: float = 100_000.0
    min_peers: int = 20
    max_peers: int = 500
    altitude_tolerance_m: float = 200.0

    # The similarity score.
    max_gap_days: int = 20  # a peer is interpolated across at most this; 0 is same day only
    sigma_floor: float = 0.03
    min_peers_per_date: int = 10
    min_dates: int = 5
    rank_on_shared_dates: bool = True
    min_percentile_parcels: int = 20

    # Nearest peers and intra-class rank. With a band, series are warped on the common date grid;
    # with None, as they were observed and without limit.
    dtw_band_days: int | None = 20
    nearest_peer_count: int = 5
    rank_sample_pairs: int = 5_000

    # Leave out observations that look like unmasked cloud, shadow or snow.
    filter_clouds: bool = True
    # Whether the verdict follows `wrong_probability`, or else the similarity score alone.
    judge_by_probability: bool = True

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not 0 <= value < math.inf:
                raise ValueError(f"{name} must be a finite number of 0 or more, not {value}")
        if not 1 <= self.min_peers <= self.max_peers <= MOST_PEERS:
            raise ValueError(f"peer limits must obey 1 <= min_peers <= max_peers <= {MOST_PEERS}")
        if min(self.min_dates, self.nearest_peer_count, self.rank_sample_pairs) < 1:
            raise ValueError("min_dates, nearest_peer_count and rank_sample_pairs must be positive")


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


PRESETS: dict[Preset, Settings] = {
    Preset.DEFAULT: Settings(),
    Preset.PAPER: Settings(
        max_radius_m=10_000.0,
        max_gap_days=0,
        sigma_floor=0.0,
        min_peers_per_date=2,
        min_dates=1,
        rank_on_shared_dates=False,
        dtw_band_days=None,
        filter_clouds=False,
        judge_by_probability=False,
    ),
}
