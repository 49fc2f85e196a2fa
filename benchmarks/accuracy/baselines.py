"""What one would use in place of Parcelwatch's probability. A higher figure is more suspect."""

import warnings

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from parcelwatch.claims.season import SeasonClaims
from parcelwatch.claims.settings import Settings
from parcelwatch.claims.similarity import score_similarity

TREES, FOLDS = 100, 5


def interpolated_curves(claims: SeasonClaims) -> NDArray[np.float64]:
    series, days = claims.series, np.unique(claims.series.days)
    spans = map(series.span, range(len(series)))
    return np.array([np.interp(days, series.days[span], series.values[span]) for span in spans])


def features_of(claims: SeasonClaims) -> NDArray[np.float64]:
    curves = interpolated_curves(claims)
    return np.column_stack([curves, np.diff(curves), claims.longitude, claims.latitude])


def new_forest() -> RandomForestClassifier:
    return RandomForestClassifier(TREES, random_state=0)


def plain_similarity(claims: SeasonClaims) -> NDArray[np.float64]:
    """The score within a fixed radius, on the observations as they came."""
    similarity = score_similarity(claims, Settings(max_radius_m=Settings.radius_m))
    return similarity.claim_scores


def forest_margin(claims: SeasonClaims) -> NDArray[np.float64]:
    return -get_label_quality_scores(*_cross_validate(claims), method="normalized_margin")


def cleanlab_issues(claims: SeasonClaims) -> NDArray[np.bool_]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "May not flag all label issues")  # of the rarest crops
        return find_label_issues(*_cross_validate(claims), n_jobs=1)


def _cross_validate(claims: SeasonClaims) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    labels = np.unique(claims.crops, return_inverse=True)[1]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    with warnings.catch_warnings():
        # Some crops have fewer parcels than there are folds.
        warnings.filterwarnings("ignore", "The least populated class|Number of classes in training")
        return labels, cross_val_predict(
            new_forest(), features_of(claims), labels, cv=folds, method="predict_proba"
        )
