"""Compares the REST API's claims with the table that `check` gives."""

import pandas as pd

TEXTS = [
    "crop",
    "verdict",
    "reason",
    "suggested_crop",
    "best_hypothesis",
    "nearest_peers",
    "crop_group",
    "markers",
]
NUMBERS = [
    "wrong_probability",
    "similarity",
    "similarity_percentile",
    "intra_class_rank",
    "peer_count",
]


def texts(column):
    return ["" if pd.isna(text) else text for text in column]


def assert_same_results(served, checked, tolerance=0.0):
    served = pd.DataFrame(served).set_index("parcel_id").sort_index()
    served["nearest_peers"] = served["nearest_peers"].map(";".join)
    served["markers"] = [
        ";".join("{kind} {first_date}/{last_date}".format(**marker) for marker in markers)
        for markers in served["markers"]
    ]
    checked = checked.set_index("parcel_id").sort_index()
    assert list(served.index) == list(checked.index)
    for column in TEXTS:
        assert texts(served[column]) == texts(checked[column]), column
    pd.testing.assert_frame_equal(
        served[NUMBERS].astype(float),
        checked[NUMBERS].astype(float),
        check_index_type=False,
        rtol=tolerance,
        atol=0,
    )
