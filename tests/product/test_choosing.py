"""The champion, pinning, promotion, and what is monitored."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from churnhouse_udfs.errors import ChurnhouseError
from support import active_days, analyse, day, demo, random_log, table

CHAMPION = "select model_id, trained_through from churn_models where is_champion"


def test_shuffled_labels_give_no_skill_and_no_confident_champion(tmp_path):
    events, rng = random_log(0, customers=2500), np.random.default_rng(0)
    rows = [
        (c, day(min(days) + 10), bool(rng.random() < 0.3), "test" if rng.random() < 0.3 else None)
        for c, days in active_days(events).items()
    ]
    results = analyse(
        tmp_path, events=events, labels=table("customer_id as_of_date churned split", *rows)
    )
    aucs = results.frame(
        "from churn_model_metrics where fold = 0 and slice = 'all' and metric = 'roc_auc'"
    )
    assert len(aucs) == 8
    assert aucs["value"].is_between(0.43, 0.57).all()
    assert results.value("select model_name from churn_summary") == "recency"
    assert "not clearly better than chance" in results.printed


def test_the_blend_the_slices_and_pinning(tmp_path):
    business = demo(1000)
    inputs = {"events": business["events"], "customers": business["customers"]}
    settings = {
        "models": ["logistic", "xgboost", "blend"],
        "segments": ["channel"],
        "as_of": "2025-10-31",
    }
    results = analyse(tmp_path, settings, **inputs)
    weights = json.loads(
        results.value("select details from churn_models where model_name = 'blend'")
    )["weights"]
    wide = results.frame("from churn_predictions").pivot(
        "model_name", index="customer_id", values="churn_probability"
    )
    log_odds = sum(share * np.log(wide[name] / (1 - wide[name])) for name, share in weights.items())
    assert np.allclose(wide["blend"], 1 / (1 + np.exp(-log_odds)), atol=1e-3)

    metrics = results.frame("from churn_model_metrics where model_name = 'blend'")
    assert set(metrics.select("split", "fold").rows()) == {
        ("validation", 1),
        ("validation", 2),
        ("test", 3),
    }
    assert set(metrics["slice"]) == {"all", "recently_active", "new_customers"} | {
        f"channel={c}" for c in business["customers"]["channel"]
    }
    assert metrics["metric"].n_unique() == 8
    bins = results.frame("from churn_calibration where model_name = 'blend'")
    assert len(bins) == 10
    assert (bins["predicted"] - bins["observed"]).abs().mean() < 0.025

    pinned = results.value("select model_id from churn_models where model_name = 'xgboost'")
    later = settings | {"as_of": "2025-12-31"}
    assert (
        analyse(tmp_path, later | {"champion": pinned, "retrain": True}, **inputs).rows(CHAMPION)[
            0
        ][0]
        == pinned
    )
    ((model_id, through),) = analyse(tmp_path, later | {"champion": "logistic"}, **inputs).rows(
        CHAMPION
    )
    assert (model_id.split("-")[0], str(through)) == ("logistic", "2025-12-31")

    matured = results.frame("from churn_score_history where as_of_date = '2025-10-31'")
    live = results.value("select value from churn_live_accuracy where metric = 'roc_auc'")
    assert live == pytest.approx(roc_auc_score(matured["churned"], matured["churn_probability"]))
    with pytest.raises(ChurnhouseError, match="no such fit"):
        analyse(tmp_path, later | {"champion": "logistic-123"}, **inputs)


def test_a_worse_retraining_does_not_replace_the_incumbent_unless_asked(tmp_path):
    events, rng = random_log(1, customers=2500), np.random.default_rng(1)
    kinds = {
        customer: str(rng.choice(["loyal", "fickle"]))
        for customer in sorted(set(events["customer_id"]))
    }
    customers = table("customer_id kind", *kinds.items())
    firsts = {customer: min(days) + 5 for customer, days in active_days(events).items()}

    def run(as_of, is_spoilt, **more):
        rows = []
        for customer, n in firsts.items():
            rate = 0.5 if is_spoilt and n < 310 else 0.7 if kinds[customer] == "fickle" else 0.3
            rows.append((customer, day(n), bool(rng.random() < rate) if n <= as_of - 30 else None))
        labels = table("customer_id as_of_date churned", *rows)
        settings = {"as_of": str(day(as_of)), "models": ["logistic"]} | more
        return analyse(tmp_path, settings, events=events, customers=customers, labels=labels)

    incumbent = run(250, is_spoilt=False).rows(CHAMPION)
    results = run(399, is_spoilt=True)
    assert results.rows(CHAMPION) == incumbent
    assert "Not promoted" in results.printed
    assert "training on" not in run(399, is_spoilt=True).printed
    assert run(399, is_spoilt=True, retrain=True).rows(CHAMPION)[0][1] == day(399)


def test_drift_names_the_feature_that_moved(tmp_path):
    events = random_log(2, customers=2500)
    settings = {"models": [], "retrain_days": 90}
    query = "select feature from churn_drift where is_shifted"
    assert analyse(tmp_path, settings | {"as_of": str(day(370))}, events=events).rows(query) == []
    dearer = events.with_columns(
        pl.col("amount") * pl.when(pl.col("occurred_at") > day(370)).then(100).otherwise(1)
    )
    shifted = {feature for (feature,) in analyse(tmp_path, settings, events=dearer).rows(query)}
    assert "amount_30d" in shifted
    assert "events_30d" not in shifted


def test_the_papers_whole_comparison_trains_and_scores(tmp_path):
    names = "dnn random_forest naive_bayes svm deep_cnn lstm igms msmp igmp igms_ad igms_as igms_ds".split()  # noqa: SIM905
    business = demo(250)
    settings = {"models": names, "history_days": 60}
    results = analyse(
        tmp_path, settings, events=business["events"], customers=business["customers"]
    )
    aucs = dict(
        results.rows(
            "select model_name, avg(value) from churn_model_metrics where slice = 'all' and metric = 'roc_auc' group by 1"
        )
    )
    assert aucs.keys() == {*names, "recency"}
    assert min(aucs.values()) > 0.6
    assert len(set(aucs.values())) == len(aucs)
    details = json.loads(
        results.value("select details from churn_models where model_name = 'igms'")
    )
    assert len(details["validation_loss"]) == 7


def test_a_run_with_nothing_to_learn_from_keeps_the_incumbent(tmp_path):
    events = random_log(3, customers=600)
    rows = [
        (c, day(min(days) + 15), len(days) < 4)
        for c, days in active_days(events).items()
        if min(days) < 300
    ]
    labels, settings = table("customer_id as_of_date churned", *rows), {"models": ["logistic"]}
    first = analyse(tmp_path, settings | {"as_of": str(day(350))}, events=events, labels=labels)
    incumbent = first.rows(CHAMPION)
    results = analyse(
        tmp_path, settings, events=events, labels=labels.with_columns(churned=pl.lit(None, bool))
    )
    assert results.rows(CHAMPION) == incumbent
    assert "earlier fits stay in use" in results.printed
