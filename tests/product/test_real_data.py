"""One date of each public data set. benchmarks/accuracy.py runs them all."""

import os
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from real_sets import SETS
from support import Results

pytestmark = pytest.mark.skipif(
    not Path(os.environ.get("CHURNHOUSE_DATA", "/nowhere")).is_dir(),
    reason="CHURNHOUSE_DATA does not name the folder of public data sets",
)


@pytest.mark.parametrize("name", SETS)
def test_scores_exactly_those_at_risk_and_beats_the_baseline(tmp_path, name):
    real = SETS[name]
    as_of, at_risk = next(iter(real.at_risk.items()))
    real.run(as_of, tmp_path, models=["bla"])
    results, outcomes = Results(tmp_path), real.outcomes(as_of)
    assert not [finding for finding in results.findings() if finding[0] == "leaking_column"]

    def auc(model):
        query = f"select customer_id, churn_probability from churn_predictions where model_name = '{model}'"
        scores = dict(results.rows(query))
        assert scores.keys() == outcomes.keys()
        return roc_auc_score([outcomes[customer] for customer in scores], list(scores.values()))

    assert len(outcomes) == at_risk == results.value("select count(*) from churn_scores")
    assert auc("bla") > auc("recency") + 0.02
