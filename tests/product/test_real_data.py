"""One date of each public data set. benchmarks/accuracy.py runs them all."""

import os
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from browser import check_report
from real_sets import SETS
from support import Results, analyse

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
    assert (
        results.value(
            "select count(*) filter (reason like '% is not recorded' and feature not like '%:%') from churn_score_reasons"
        )
        == 0
    )
    if name == "online_retail":
        assert not check_report(results.report()) & {"contacts", "silence", "cohorts", "models"}


def test_the_health_clubs_life_table_and_forests(tmp_path):
    members = Path(os.environ["CHURNHOUSE_DATA"]) / "health_club" / "lifetimes.csv"
    results = analyse(tmp_path, lifetimes=members)
    table = results.frame("from churn_survival_curves where duration <= 24 order by duration")
    # Table 2 of the paper that the data comes from.
    assert table["median_remaining"].to_list() == [
        7,
        7,
        7,
        7,
        7,
        6,
        6,
        5,
        6,
        6,
        6,
        9,
        10,
        9,
        9,
        9,
        10,
        10,
        9,
        9,
        9,
        10,
        11,
        11,
        10,
    ]
    assert table.select("at_risk", pl.col("survival").round(3))[::6].rows() == [
        (5209, 1),
        (3077, 0.545),
        (1381, 0.244),
        (737, 0.155),
        (375, 0.096),
    ]
    assert results.value("select count(*) from churn_predictions") == 0

    kept = pl.read_csv(members).columns[3:]
    results = analyse(tmp_path, {"keep_features": kept}, lifetimes=members)
    query = "select min(value) from churn_model_metrics where slice = 'all' and metric = 'integrated_brier'"
    assert results.value(query) <= 0.042
    assert not check_report(results.report()) & {"survival", "rates", "clusters", "models"}
