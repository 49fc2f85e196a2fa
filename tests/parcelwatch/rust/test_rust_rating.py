import json
import math
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from parcelwatch.rust.rating import bit_of, explain, in_english, joint_remedies, rate
from parcelwatch.rust.scheme import LEVEL_NAMES, Scheme, SchemeError, build_scheme, default_scheme

SCHEME = default_scheme()
WORDS = ["".join(bits) for bits in product("01", repeat=6)]
DENSITY = SCHEME.attributes[0]


def test_every_word_follows_the_formula():
    for word in WORDS:
        level = word[3:].count("1") + math.ceil(word[:3].count("1") / 2)
        assert rate(SCHEME, word) == (level, level, 0, False, ())


def test_every_word_matches_the_published_table(shared_data):
    path = shared_data.parent / "methods" / "rust_codebook_default.csv"
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    names = {word: LEVEL_NAMES[rate(SCHEME, word).level_low] for word in WORDS}
    assert names == dict(zip(table["codeword"], table["level_name"], strict=True))


def test_the_stored_machines_are_what_training_gives():
    assert build_scheme(SCHEME.attributes) == SCHEME


@pytest.mark.parametrize(
    ("key", "zeros", "ones"),
    [
        ("pd", [0, 6500, 6500.4], [6500.5, 6501, 1e5]),
        ("sl", [0, 20, 25, 25.04], [25.05, 25.1, 100]),
        ("sa", [5.495, 5.5, 9], [5.494, 5.49, 5.2]),
        ("pmr", [0, 120, 120.00000001], [120.1, 150]),
        ("pnri", [0, 3], [4, 7]),
        ("rhpd", [0, 9], [10]),
    ],
)
def test_threshold_edges(key, zeros, ones):
    bits = [bit_of(SCHEME, key, value, value) for value in zeros + ones]
    assert bits == [0] * len(zeros) + [1] * len(ones)
    assert bit_of(SCHEME, key, zeros[0], ones[0]) is None
    assert bit_of(SCHEME, key, math.nan, math.nan) is None


@pytest.mark.parametrize("operator", [">", "<", ">="])
@pytest.mark.parametrize("threshold", [-0.3, 0, 0.7, 0.75])
def test_a_trained_machine_is_its_rule(operator, threshold):
    scheme = build_scheme([replace(DENSITY, operator=operator, threshold=threshold, step=0.1)])
    for value in np.arange(-50, 50) / 10:
        rule = {">": value > threshold, "<": value < threshold, ">=": value >= threshold}
        assert bit_of(scheme, "pd", value, value) == rule[operator]


def test_unknown_bits_give_a_range():
    words = "101101", "110???", "0001?1", "1?0111"
    assert [rate(SCHEME, word)[:2] for word in words] == [(3, 3), (1, 4), (2, 3), (4, 4)]
    assert rate(SCHEME, "0001?1").missing == ("pnri",)
    assert "Low to Medium" in in_english(explain(SCHEME, "0001?1"))


def test_a_sparse_codebook_decodes_by_distance_and_ties_go_up():
    codebook = {"000000": 0, "110100": 2, "111111": 5, "000011": 2}
    scheme = build_scheme(SCHEME.attributes, codebook)
    assert rate(scheme, "110101") == (2, 2, 1, False, ())
    assert rate(scheme, "000001") == (2, 2, 1, True, ())
    for word in WORDS:
        apart = {known: sum(map(str.__ne__, word, known)) for known in codebook}
        least = min(apart.values())
        levels = {codebook[known] for known in codebook if apart[known] == least}
        assert rate(scheme, word)[1:4] == (max(levels), least, len(levels) > 1)


def test_remedies():
    assert joint_remedies(SCHEME, "1001?1", 1) == [(("pd",), 2, 3)]
    assert joint_remedies(SCHEME, "101111", 1) == []
    assert joint_remedies(SCHEME, "101111", 2) == [(("pd", "sa"), 3, 3)]


@pytest.mark.parametrize(
    ("codebook", "cause"),
    [
        ([("0", 0), ("1", 1), ("1", 1)], "twice"),
        ([("0", 0), ("0", 1)], "two different levels, so"),
        ({"0": 0, "11": 1}, "must have 1 bits"),
        ({"0": 0, "?": 1}, "digits"),
        ({"0": 2, "1": 2}, "at least two"),
        ({}, "at least two"),
        ({"0": 0, "1": 6}, "0 to 5"),
        ({"0": 0, "1": True}, "0 to 5"),
    ],
)
def test_a_codebook_that_cannot_separate_is_refused(codebook, cause):
    with pytest.raises(SchemeError, match=cause):
        build_scheme([DENSITY], codebook)


@pytest.mark.parametrize(
    "change",
    [
        {"key": "pd"},
        {"key": "a b"},
        {"name": " "},
        {"name": "Nights\0"},
        {"group": "sky"},
        {"variable": "snow"},
        {"window": 0},
        {"operator": "="},
        {"threshold": math.nan},
        {"threshold": 7},
        {"step": 0},
    ],
)
def test_a_faulty_attribute_is_refused(change):
    with pytest.raises(SchemeError):
        build_scheme([DENSITY, replace(SCHEME.attributes[4], **change)])


def test_one_to_twelve_attributes():
    many = [replace(DENSITY, key=f"a{number}") for number in range(13)]
    with pytest.raises(SchemeError, match="1 to 12"):
        build_scheme(many)
    scheme = build_scheme([*many[:12], replace(many[12], enabled=False)])
    assert rate(scheme, "?" * 12)[:2] == (0, 2)
    assert any("top level" in warning for warning in scheme.warnings)


def test_json_round_trip_retrains_an_edited_threshold():
    definition = json.loads(json.dumps(SCHEME.to_json()))
    assert Scheme.from_json(definition) == SCHEME
    definition["attributes"][0]["threshold"] = 5000
    assert bit_of(Scheme.from_json(definition), "pd", 5001, 5001) == 1
