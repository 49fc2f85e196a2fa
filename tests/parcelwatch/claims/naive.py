"""Slow, obvious versions of the similarity methods. A series is a dict from day to NDVI."""

import itertools
import math
import statistics

import numpy as np
from pyproj import Transformer


def series_of(claims):
    days, values = claims.series.days.tolist(), claims.series.values.tolist()
    return [
        {days[at]: round(values[at], 4) for at in range(start, end)}
        for start, end in itertools.pairwise(claims.series.offsets)
    ]


def metres_apart(claims):
    to_earth_centred = Transformer.from_crs(4979, 4978, always_xy=True)
    points = to_earth_centred.transform(claims.longitude, claims.latitude, np.zeros(len(claims)))
    return np.sqrt(sum((axis[:, None] - axis) ** 2 for axis in points))


def peers(claims, metres, target, crop, settings):
    """Nearest first. A `crop` of None stands for any."""
    eligible = (np.arange(len(claims)) != target) & (np.diff(claims.series.offsets) > 0)
    eligible &= ~(
        abs(claims.altitude_m - claims.altitude_m[target]) > settings.altitude_tolerance_m
    )
    if crop is not None:
        eligible &= claims.crops == crop
    by_distance = sorted(np.flatnonzero(eligible).tolist(), key=lambda row: metres[target, row])
    near = [row for row in by_distance if metres[target, row] <= settings.radius_m]
    if len(near) >= settings.min_peers:
        return near[: settings.max_peers]
    wider = [row for row in by_distance if metres[target, row] <= settings.max_radius_m]
    return wider[: settings.min_peers]


def value_on(series, day, max_gap_days):
    if day in series:
        return series[day]
    before = max((seen for seen in series if seen < day), default=None)
    after = min((seen for seen in series if seen > day), default=None)
    if before is None or after is None or after - before > max_gap_days:
        return None
    return (series[before] * (after - day) + series[after] * (day - before)) / (after - before)


def band(days, peer_series, settings):
    """Mean and deviation on each usable day."""
    usable = {}
    for day in days if len(peer_series) >= settings.min_peers else ():
        values = [value_on(peer, day, settings.max_gap_days) for peer in peer_series]
        values = [value for value in values if value is not None]
        if len(values) >= settings.min_peers_per_date:
            sigma = max(np.std(values, ddof=1), settings.sigma_floor)
            if sigma >= 1e-9:
                usable[day] = statistics.fmean(values), sigma
    return usable


def terms(series, usable):
    return {day: ((series[day] - mean) / sigma) ** 2 for day, (mean, sigma) in usable.items()}


def score(by_day, settings):
    return statistics.fmean(by_day.values()) if len(by_day) >= settings.min_dates else math.nan


def best_hypothesis(claim, terms_by_crop, settings):
    scores = {crop: score(by_day, settings) for crop, by_day in terms_by_crop.items()}
    scored = {crop: value for crop, value in scores.items() if not math.isnan(value)}
    if claim not in scored or not settings.rank_on_shared_dates:
        return min(scored, key=lambda crop: (scored[crop], crop != claim), default=None)
    own, gains = terms_by_crop[claim], {claim: 0}
    for crop, rival in terms_by_crop.items():
        shared = own.keys() & rival.keys()
        if len(shared) >= settings.min_dates:
            gains[crop] = statistics.fmean(own[day] - rival[day] for day in shared)
    return max(gains, key=gains.get)


def dtw(x, y, band_days):
    """The raw cost and the longer trimmed length."""
    reach = math.inf if band_days is None else band_days

    def trimmed(days, other):
        paired = [day for day in days if any(abs(day - partner) <= reach for partner in other)]
        return [day for day in sorted(days) if paired and min(paired) <= day <= max(paired)]

    x_days, y_days = trimmed(x, y), trimmed(y, x)
    total = {(-1, -1): 0.0}
    for (i, a), (j, b) in itertools.product(enumerate(x_days), enumerate(y_days)):
        if abs(a - b) <= reach:
            ways = (i - 1, j), (i, j - 1), (i - 1, j - 1)
            total[i, j] = (x[a] - y[b]) ** 2 + min(total.get(way, math.inf) for way in ways)
    end = total.get((len(x_days) - 1, len(y_days) - 1), math.inf) if x_days else math.inf
    return end, max(len(x_days), len(y_days))


def curves(claims, settings):
    """What a run warps, in whole ten-thousandths so that ties are exact; None if too short."""
    every = series_of(claims)
    days = sorted(set().union(*every))
    result = []
    for series in every:
        units = {day: round(value * 10_000) for day, value in series.items()}
        if len(series) < settings.min_dates:
            units = None
        elif settings.dtw_band_days is not None:
            held = {day: min(max(day, min(units)), max(units)) for day in days}
            units = {day: round(value_on(units, held[day], math.inf)) for day in days}
        result.append(units)
    return result


def rank(to_target, among_peers):
    mean = statistics.fmean(to_target)
    return statistics.fmean(distance < mean for distance in among_peers)
