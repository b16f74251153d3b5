"""Whole runs that train: what they may see, and when they train again."""

import datetime
import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from browser import check_report
from support import active_days, analyse, day, demo, documented_queries, random_log, table

AS_OF = datetime.date(2025, 9, 30)


@pytest.mark.parametrize("scenario", ["activity", "subscriptions"])
def test_nothing_after_as_of_and_no_row_order_changes_a_result(tmp_path, scenario):
    whole = demo(400, scenario)
    del whole["true_risk"]
    past = {
        "events": whole["events"].filter(pl.col("occurred_at").dt.date() <= AS_OF).reverse(),
        "campaigns": whole["campaigns"].reverse(),
        "customers": whole["customers"].filter(pl.col("signed_up_at") <= AS_OF).reverse(),
        "subscriptions": whole["subscriptions"]
        .filter(pl.col("started_at") <= AS_OF)
        .with_columns(
            pl.when(pl.col("ended_at") <= AS_OF).then(pl.col("ended_at", "end_reason")),
            pl.when(pl.col("cancelled_at") <= AS_OF).then("cancelled_at"),
        )
        .reverse(),
    }
    if scenario == "activity":
        del whole["subscriptions"], past["subscriptions"]
    settings = {"as_of": str(AS_OF), "segments": ["channel", "value_tier"]}
    if scenario == "subscriptions":  # the other shows it for every family
        settings["models"] = ["bla", "forest"]
    first, second = (
        analyse(tmp_path / "a", settings, **whole),
        analyse(tmp_path / "b", settings, **past),
    )
    assert first.value("select status from churn_models where model_name = 'bla'") == "trained"
    assert first.everything(but=["churn_data_quality"]) == second.everything(
        but=["churn_data_quality"]
    )


@pytest.mark.parametrize("scenario", ["activity", "subscriptions"])
def test_scores_come_close_to_the_true_risk(tmp_path, scenario):
    business = demo(2000, scenario)
    truth = business.pop("true_risk")
    if scenario == "activity":
        del business["subscriptions"]
    results = analyse(tmp_path, {"segments": ["channel"]}, **business)
    scores = results.frame("from churn_scores").join(truth, "customer_id")
    assert scores["model_name"][0] != "recency"
    assert scores["churn_probability"].sum() == pytest.approx(scores["true_risk"].sum(), rel=0.2)
    # The truth knows each hidden state, which no model can: so compare them by band of risk.
    bands = scores.group_by(pl.col("risk_rank") * 5 // (len(scores) + 1)).agg(
        pl.mean("churn_probability", "true_risk")
    )
    assert np.allclose(bands["churn_probability"], bands["true_risk"], atol=0.02, rtol=0.15)
    assert scores.select(pl.corr("churn_probability", "true_risk")).item() > 0.65
    unfilled = {"revenue"} if scenario == "activity" else set()
    assert check_report(results.report()) - {"data"} == unfilled
    if scenario == "subscriptions":
        questions = documented_queries("questions.md")
        assert [len(results.rows(query)) > 0 for query in questions] == [True] * 10


def test_a_sequence_of_daily_runs(tmp_path):
    events = random_log(1, customers=200)
    settings = {"retrain_days": 40, "models": ["bla"], "history_days": 60}

    def run(as_of, rows=events, **more):
        results = analyse(tmp_path, settings | {"as_of": str(day(as_of))} | more, events=rows)
        query = "select model_id, trained_through from churn_models where model_name = 'bla' and status = 'trained'"
        return results, *results.rows(query)[0]

    results, first, _ = run(300)
    assert "bla: tuning" in results.printed
    assert results.value("select provider from churn_models where is_champion").endswith("Provider")

    renamed = events.with_columns(
        event_type=pl.when(pl.col("occurred_at") > day(320))
        .then(pl.lit("new"))
        .otherwise("event_type")
    )
    results, same, _ = run(335, renamed)
    assert same == first
    assert "training on" not in results.printed
    days = active_days(events)
    history = results.rows("select customer_id, as_of_date, churned from churn_score_history")
    assert {date for _, date, _ in history} == {day(300), day(335)}
    for customer, date, churned in history:
        assert churned == (None if date == day(335) else not days[customer] & set(range(301, 331)))

    results, _, through = run(340)
    assert through == day(340)
    assert results.value(f"select status from churn_models where model_id = '{first}'") == "retired"

    results, earlier, _ = run(335, renamed)
    assert earlier == first
    assert results.value("select count(*) from churn_score_history") == len(
        history
    ) + results.value(f"select count(*) from churn_score_history where as_of_date = '{day(340)}'")

    results, _, through = run(335, gap_days=45)
    assert through == day(335)


def test_short_history_gives_curves_and_recency_and_says_what_is_needed(tmp_path):
    results = analyse(
        tmp_path, {"as_of": str(day(69))}, events=random_log(3, customers=400, days=70)
    )
    assert "20 more days" in results.value(
        "select reason from churn_models where model_name = 'bla'"
    )
    assert results.value("select count(*) from churn_inactivity_curve") > 0
    scores = results.frame("from churn_scores order by days_inactive")
    assert set(scores["model_name"]) == {"recency"}
    assert scores["churn_probability"].is_between(0, 1, closed="none").all()
    assert scores["churn_probability"].is_sorted()


def test_three_horizons_are_enough_to_train(tmp_path):
    results = analyse(
        tmp_path,
        {"as_of": str(day(89)), "models": ["bla"]},
        events=random_log(3, customers=900, days=90),
    )
    assert results.value("select status from churn_models where model_name = 'bla'") == "trained"


def test_own_labels_predict_any_action_and_test_rows_teach_nothing(tmp_path):
    events = random_log(4, customers=900)
    rng = np.random.default_rng(0)
    rows = []
    for i, (customer, days) in enumerate(sorted(active_days(events).items())):
        n = min(min(days) + 60, 410)
        converts = rng.random() < (0.9 if sum(d <= n for d in days) > 3 else 0.1)
        split = ["train", "train", "validation", "test", None][i % 5]
        rows.append((customer, day(n), converts if split else None, split))
    labels = table("customer_id as_of_date churned split", *rows)
    settings = {"models": ["bla", "forest", "blend"]}
    results = analyse(tmp_path / "a", settings, events=events, labels=labels)

    asked = labels.filter(pl.col("split").fill_null("test") == "test")
    scores = results.frame("from churn_scores").join(asked, ["customer_id", "as_of_date"])
    assert len(scores) == len(asked) == results.value("select count(*) from churn_scores")
    assert results.value("select as_of_date from churn_summary") == day(410)
    tested = scores.drop_nulls("churned")
    auc = roc_auc_score(tested["churned"], tested["churn_probability"])
    assert auc > 0.8
    assert results.value("select roc_auc from churn_summary") == pytest.approx(auc)
    details = json.loads(results.value("select details from churn_models where model_name = 'bla'"))
    assert details["decay"] == 0

    flipped = labels.with_columns(pl.col("churned") ^ pl.col("split").eq_missing("test"))
    again = analyse(tmp_path / "b", settings, events=events, labels=flipped)
    query = "from churn_predictions order by all"
    assert again.rows(query) == results.rows(query)


def test_a_what_if_run_on_a_past_date_leaves_its_history_alone(tmp_path):
    events, query = random_log(5), "from churn_score_history order by all"
    for as_of in (300, 340):
        results = analyse(tmp_path, {"models": [], "as_of": str(day(as_of))}, events=events)
    before = results.rows(query)
    analyse(tmp_path, {"models": [], "as_of": str(day(300)), "horizon_days": 7}, events=events)
    assert results.value("select horizon_days from churn_summary") == 7
    assert results.rows(query) == before
