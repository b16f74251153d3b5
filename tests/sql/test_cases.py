"""The two file cases, which hold many small kinds of trouble."""

import datetime

import polars as pl

from support import CASES, analyse


def expected(name):
    return sorted(pl.read_csv(CASES / name, infer_schema=False).rows())


def test_events_case(tmp_path):
    results = analyse(
        tmp_path,
        {"timezone": "Asia/Singapore"},
        events=CASES / "events.csv",
        customers=CASES / "customers.csv",
    )
    ours = results.rows("select columns(*)::text from churn_activity")
    assert sorted(ours) == expected("expected_activity.csv")
    assert results.value("select as_of_date from churn_summary") == datetime.date(2024, 5, 3)
    assert results.findings() == {
        ("missing_id", "events", "customer_id"): 1,
        ("stray_date", "events", "occurred_at"): 1,
        ("repeated_row", "events", "event_id"): 1,
        ("unknown_customer", "events", "customer_id"): 2,
    }
    assert results.internal("select sum(quantity) from _.events").item() == 6
    assert results.rows("select customer_id, model_name from churn_scores") == [("7", "recency")]
    assert "18 more" in results.value("select reason from churn_models where model_name = 'bla'")


def test_subscriptions_case(tmp_path):
    settings = {"as_of": "2024-06-30", "gap_days": 30, "non_churn_reasons": ["completed"]}
    results = analyse(tmp_path, settings, subscriptions=CASES / "subscriptions.csv")
    ours = results.rows("select columns(* exclude end_reason)::text from churn_spells")
    assert sorted(ours) == expected("expected_spells.csv")
    assert results.findings()["end_before_start", "subscriptions", "ended_at"] == 1
    query = "select example from churn_data_quality where check_name = 'end_before_start'"
    assert "backwards" in results.value(query)
    assert results.rows("select end_reason from churn_spells where customer_id = 'notice'") == [
        (None,)
    ]
    scored = {customer for (customer,) in results.rows("select customer_id from churn_scores")}
    assert scored == {"late_renewal", "notice", "open", "swap", "win_back"}
    assert results.value("select count(*) from churn_activity") == 0
