import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from parcelwatch.claims.season import CONFIRMED, REJECTED
from parcelwatch.claims.training import clean_training_set

TABLE = pd.DataFrame(
    {
        "crop": ["wheat", "wheat", "wheat", "wheat", ""],
        "reason": ["Fits.", "Looks like maize.", "Fits.", "Too few dates.", "No crop."],
        "wrong_probability": [0.01, 0.93, 0.1, None, None],
        "similarity": [3.5, 2.0, 8.0, None, None],
        "similarity_percentile": [90.0, 99.0, 99.0, None, None],
    },
    index=[9, 7, 5, 3, 1],
)


def test_probably_wrong_claims_are_dropped_and_unchecked_ones_marked():
    cleaned = clean_training_set(TABLE)
    assert cleaned.keep.to_dict() == {9: True, 7: False, 5: True, 3: True, 1: False}
    assert cleaned.note[9] == ""
    assert "0.93" in cleaned.note[7]
    assert cleaned.note[3] == "Kept unchecked. Too few dates."


def test_the_similarity_rule_needs_both_score_and_percentile():
    cleaned = clean_training_set(TABLE, by_similarity=True)
    assert cleaned.keep.tolist() == [True, True, False, True, False]
    assert "8.00" in cleaned.note[5]
    assert cleaned.note[3].startswith("Kept unchecked.")


@pytest.mark.parametrize("by_similarity", [False, True])
def test_decisions_outrank_the_figures(by_similarity):
    decisions = np.array([REJECTED, CONFIRMED, CONFIRMED, REJECTED, 0], np.int8)
    cleaned = clean_training_set(TABLE, decisions, by_similarity=by_similarity)
    assert cleaned.keep.tolist() == [False, True, True, False, False]
    assert cleaned.note[:4].str.contains("inspector").all()


def test_an_empty_table_and_a_wrong_number_of_decisions():
    assert clean_training_set(TABLE[:0]).empty
    with pytest.raises(ValueError, match="expected 5 decisions, got 1"):
        clean_training_set(TABLE, np.zeros(1, np.int8))


def test_importing_it_loads_no_compiler():
    code = "import sys, parcelwatch.claims.training; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
