from bisect import bisect_right
from datetime import timedelta
from itertools import groupby, pairwise
from math import ceil
from statistics import NormalDist

import numpy as np
import pytest

from parcelwatch.soil.paper.repair import grammar
from parcelwatch.soil.paper.sax import ALPHABETS, Shapes, Windows
from parcelwatch.soil.paper.segmentation import segment
from parcelwatch.soil.paper.trp import score_totals, trp_votes


def wavy(seed, size):
    return 40 + np.sin(np.arange(size) / 5) + np.random.default_rng(seed).normal(0, 0.1, size)


def naive_word(values, alphabet, length):
    frames = np.repeat((values - values.mean()) / values.std(), length).reshape(length, -1)
    cuts = [NormalDist().inv_cdf(k / alphabet) for k in range(1, alphabet)]
    return tuple(bisect_right(cuts, mean) for mean in frames.mean(axis=1))


def naive_runs(values, size, alphabet, length):
    starts = range(len(values) - size + 1)
    words = [naive_word(values[at : at + size], alphabet, length) for at in starts]
    runs = [(word, len(list(run))) for word, run in groupby(words)]
    return [word for word, _ in runs], np.cumsum([0, *(count for _, count in runs)])


def naive_grammar(words):
    text, uses, rule = [(word, at, at + 1) for at, word in enumerate(words)], [], 0
    while True:
        places = {}
        for at, (left, right) in enumerate(pairwise(text)):
            found = places.setdefault((left[0], right[0]), [])
            if not found or found[-1] != at - 1:
                found.append(at)
        best = max(places.values(), key=len, default=[])
        if len(best) < 2:
            return uses
        uses += [[rule, text[at][1], text[at + 1][2]] for at in best]
        for at in reversed(best):
            text[at : at + 2] = [(f"rule {rule}", text[at][1], text[at + 1][2])]
        rule += 1


def naive_totals(uses, runs, window, borders, size):
    covers = {}
    for rule, first, stop in uses:
        covers.setdefault(rule, set()).update(range(runs[first], runs[stop] + window - 1))
    scores = np.zeros(size, int)
    for points in covers.values():
        rank = sum(len(other) <= len(points) for other in covers.values())
        scores[list(points)] = np.maximum(scores[list(points)], ceil(4 * rank / len(covers)))
    return [scores[start:end].sum() for start, end in pairwise(borders)]


def test_repair_matches_the_naive_grammar():
    random = np.random.default_rng(0)
    for _ in range(400):
        words = random.integers(0, random.integers(1, 7), random.integers(0, 90))
        assert grammar(words).tolist() == naive_grammar(words.tolist())


@pytest.mark.parametrize("length", [2, 7, 16])
def test_sliding_words_of_every_alphabet_match_naive_words(length):
    values = wavy(length, 300)
    for alphabet, (words, runs) in zip(
        ALPHABETS, Windows(values, 30).words(ALPHABETS, length), strict=True
    ):
        letters = [
            tuple(w >> 4 * at & 15 for at in reversed(range(length))) for w in words.tolist()
        ]
        expected, borders = naive_runs(values, 30, alphabet, length)
        assert (letters, runs.tolist()) == (expected, borders.tolist())


def test_words_of_stretches_match_naive_words():
    stretches = [wavy(size, size) for size in (3, 17, 100, 385)]
    expected = [list(naive_word(stretch, 7, 9)) for stretch in stretches]
    assert Shapes(stretches).words(7, 9).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_trp_matches_naive_scores_and_votes(seed):
    values, borders = wavy(seed, 330), np.array([4, 30, 70, 100, 130, 200, 214, 284, 300, 301])
    values[140:200] = np.random.default_rng(seed).normal(40, 1, 60)
    votes = 0
    for alphabet, length in ((4, 4), (4, 5), (5, 4), (5, 5)):
        words, runs = naive_runs(values, 33, alphabet, length)
        uses = naive_grammar(words)
        totals = naive_totals(uses, runs, 33, borders, len(values))
        scored = score_totals(np.array(uses, np.int32), runs.astype(np.int32), 33, borders)
        assert scored.tolist() == totals
        votes += np.where(totals / np.diff(borders) >= 3, 1, -1)
    assert trp_votes(values, borders, range(4, 6), range(4, 6)).tolist() == votes.tolist()


def test_segmentation_matches_the_naive_one():
    draining = np.interp(np.arange(450) % 150, (0, 10, 14, 150), (20, 30, 26, 20))
    x = np.concatenate([draining + np.random.default_rng(1).normal(0, 0.01, 450), wavy(1, 900)])
    ahead = np.array([x[i + 5] - x[i] if i + 5 < len(x) else 0 for i in range(len(x))])
    back = np.array([x[i - 3] - x[i] if i >= 3 else 0 for i in range(len(x))])
    groups = groupby(range(len(x)), lambda i: ahead[i] > 0 > back[i])
    runs = [list(run) for rising, run in groups if rising]
    valleys, peaks, fall = [], [-1], np.zeros(len(x), bool)
    for run, following in zip(runs, [*runs[1:], [len(x)]], strict=True):
        valleys.append(min(range(max(run[0] - 5, peaks[-1] + 1), run[0] + 1), key=x.item))
        peaks.append(max(range(run[0], min(run[-1] + 6, following[0])), key=x.item))
    for peak, end in zip(peaks[1:], [*valleys[1:], len(x)], strict=True):
        for slopes in (-ahead[peak:end], back[peak:end]):
            lower, upper = np.percentile(slopes, (25, 75))
            fall[peak:end] |= slopes > upper + 1.5 * (upper - lower)
    sections = segment(x, timedelta(minutes=15))
    assert (sections.start.tolist(), sections.peak.tolist()) == (valleys, peaks[1:])
    ends = [*valleys[1:], len(x)]
    drying = [
        next((i for i in range(peak, end) if not fall[i]), end)
        for peak, end in zip(peaks[1:], ends, strict=True)
    ]
    assert sections.consumption.tolist() == drying != peaks[1:]
