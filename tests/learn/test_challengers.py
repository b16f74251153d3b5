import numpy as np
import pytest
import xgboost
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from churnhouse.learn import baselines, blending, boosting
from churnhouse.learn.logistic import fit_logistic
from churnhouse_udfs.sessions import Session

RNG = np.random.default_rng(0)
X = RNG.normal(size=(20_000, 4)).round(1).astype(np.float32)
LOG_ODDS = X[:, 0] - 0.5 * X[:, 1] - 1
LABELS, WEIGHTS = (
    (RNG.random(len(X)) < expit(LOG_ODDS)).astype(float),
    RNG.uniform(0.5, 1.5, len(X)),
)


def test_logistic_equals_scikit_learns():
    ours = fit_logistic(
        np.column_stack([X, np.ones(len(X))]),
        LABELS,
        WEIGHTS,
        np.zeros(5),
        np.array([50, 50, 50, 50, 0]),
    )
    theirs = LogisticRegression(C=1 / 50, tol=1e-9).fit(X.astype(float), LABELS, WEIGHTS)
    assert np.allclose(ours, [*theirs.coef_[0], *theirs.intercept_], atol=1e-5)


def test_exported_xgboost_equals_xgboost_on_ties_and_missing_values():
    rows = boosting.Rows(np.where(X > 1.5, np.nan, X), LABELS, WEIGHTS)
    (booster,) = boosting.boost(rows, {4: 30})
    ours = Session(boosting.export([booster, booster], rows.rate)).run({"raw": rows.x})
    assert np.allclose(ours, booster.predict(xgboost.DMatrix(rows.x)), atol=1e-5)


def test_exported_random_forest_equals_scikit_learns():
    known = (
        X[:2000] + RNG.normal(0, 0.01, (2000, 4)).astype(np.float32),
        LABELS[:2000],
        WEIGHTS[:2000],
    )
    theirs = (
        RandomForestClassifier(20, max_depth=30, random_state=0).fit(*known).predict_proba(X)[:, 1]
    )
    assert np.allclose(Session(baselines.random_forest(*known)).run({"raw": X}), theirs, atol=1e-5)


@pytest.mark.parametrize("baseline", [baselines.dnn, baselines.naive_bayes, baselines.svm])
def test_the_other_baselines_recover_a_plain_truth(baseline):
    scores = Session(baseline(X, LABELS, WEIGHTS)).run({"raw": X})
    assert np.abs(scores - expit(LOG_ODDS)).mean() < 0.03


def test_a_blend_favours_the_better_model_whatever_the_base_rate():
    members = np.column_stack([LOG_ODDS + 2, X[:, 2]])
    assert blending.blend_weights(members, LABELS, WEIGHTS, np.zeros(len(X)))[0] > 0.9


def test_calibration_undoes_overconfidence_and_a_shifted_base_rate():
    assert blending.calibration_slope(
        2 * LOG_ODDS + 1, LABELS, WEIGHTS, np.zeros(len(X))
    ) == pytest.approx(0.5, abs=0.03)
    assert blending.calibration_shift(
        LOG_ODDS + 1, LABELS, WEIGHTS, blending.SHIFT_PULL
    ) == pytest.approx(-1, abs=0.05)
