"""Survival tables from a lifetimes table, and from spells."""

import lifelines
import numpy as np
import polars as pl
import pytest

from churnhouse_udfs.errors import ChurnhouseError
from support import analyse, day, demo, random_lifetimes, table

ROWS = (
    random_lifetimes(0, rows=1500)
    .with_columns(visits=pl.col("duration") * 3 + pl.col("noise"))
    .with_row_index("customer_id")
)


def test_without_vouched_columns_curves_build_and_the_run_asks(tmp_path):
    words = pl.when("churned").then(pl.lit("Yes")).otherwise(pl.lit("no"))
    odd = [
        (0, "1", "alone"),
        (4, "false", "loyal"),
        (6, "0", "loyal"),
        (-2, "yes", "a"),
        (3, "maybe", "a"),
    ]
    rows = pl.concat(
        [ROWS.with_columns(churned=words), table("duration churned kind", *odd)],
        how="diagonal_relaxed",
    )
    rows.write_csv(tmp_path / "members.csv")
    results = analyse(tmp_path, {"segments": ["kind"]}, lifetimes=tmp_path / "members.csv")

    assert "'keep_features=[kind, noise, x]'" in results.printed
    assert set(results.frame("from churn_models")["status"]) == {"skipped"}
    assert results.value("select count(*) from churn_hazard_ratios") == 0
    warnings = dict(
        results.rows(
            "select check_name, example from churn_data_quality where severity = 'warning'"
        )
    )
    assert warnings.keys() == {"negative_duration", "unreadable_flag", "leaking_column"}
    assert "maybe" in warnings["unreadable_flag"]
    assert "-2" in warnings["negative_duration"]
    assert ("leaking_column", "lifetimes", "visits") in results.findings()

    rates = {
        row["segment_value"]: row
        for row in results.frame("from churn_rates where tenure_band = 'all'").rows(named=True)
    }
    assert rates["all"]["churned"] == ROWS["churned"].sum() + 1
    assert rates["all"]["exposure"] == (ROWS["duration"] - ROWS["entry"]).sum() + 10
    assert rates["a"]["rate_ratio_low"] > 1
    assert rates["a"]["probability_lower"] < 0.001
    assert rates["a"]["log_rank_p"] < 0.001
    assert all(
        rates[name]["rate_high"] > 20 * rates[name]["rate_low"] > 0 for name in ("alone", "loyal")
    )
    banded = "select sum(churned), sum(exposure) from churn_rates where segment_name = 'all' and tenure_band != 'all'"
    assert results.rows(banded) == [(rates["all"]["churned"], rates["all"]["exposure"])]


@pytest.fixture(scope="module")
def vouched(folder):
    return analyse(
        folder, {"keep_features": ["x", "kind", "noise"], "horizon_days": 2}, lifetimes=ROWS
    )


def test_hazard_ratios_equal_lifelines(vouched):
    ours = dict(vouched.rows("select feature, hazard_ratio from churn_hazard_ratios"))
    kinds = {name: pl.col("kind") == name[-1] for name in ours if "=" in name}
    frame = (
        ROWS.select("duration", "churned", "entry", "x", "noise", **kinds).to_pandas().astype(float)
    )
    theirs = lifelines.CoxPHFitter().fit(frame, "duration", "churned", entry_col="entry")
    assert ours == pytest.approx(theirs.hazard_ratios_.to_dict(), rel=1e-3)


def test_the_better_forest_scores_current_customers_from_where_they_are(vouched):
    errors = "select model_name from churn_model_metrics where metric = 'integrated_brier' and slice = 'all' order by value"
    scores = (
        vouched.frame("from churn_scores")
        .cast({"customer_id": pl.UInt32})
        .join(ROWS, "customer_id")
    )
    assert set(scores["model_name"]) == {vouched.rows(errors)[0][0]}
    assert len(scores) == (~ROWS["churned"]).sum()
    truth = 1 - np.exp(-2 * np.exp(0.7 * scores["x"] + 0.5 * (scores["kind"] == "a")) / 12)
    assert np.abs(scores["churn_probability"] - truth).mean() < 0.05
    assert scores["duration"].max() > 14
    assert vouched.rows(
        "select distinct survival from churn_customer_survival where time_ahead = 0"
    ) == [(1,)]
    drivers = vouched.frame("from churn_drivers order by importance desc")["feature"].to_list()
    assert drivers == ["lifetimes:x", "lifetimes:kind", "lifetimes:noise"]
    assert vouched.value(
        "select sum(customers) from churn_clusters where feature = 'lifetimes:x'"
    ) == len(ROWS)
    assert (
        vouched.value("select count(*) from churn_model_metrics where slice like 'cluster=%'") > 0
    )
    assert (
        0
        <= vouched.value("select value from churn_model_metrics where metric = 'rank_test_p'")
        <= 1
    )


def test_lifetimes_stand_alone(tmp_path):
    with pytest.raises(ChurnhouseError, match="cannot be combined with events"):
        analyse(tmp_path, lifetimes=ROWS, events=table("customer_id occurred_at", ("a", day(0))))


def test_spells_are_censored_at_the_last_confirmed_day_and_older_customers_enter_late(tmp_path):
    terms = [("old", 0, 50, "left"), ("left", 10, 40, "left"), ("done", 10, 30, "completed")]
    terms += [("grace", 10, 90, "left"), ("open", 20, None, None), ("too_new", 80, None, None)]
    results = analyse(
        tmp_path,
        {"as_of": str(day(100)), "non_churn_reasons": ["completed"], "models": []},
        subscriptions=table(
            "customer_id started_at ended_at end_reason",
            *[(c, day(s), day(e), r) for c, s, e, r in terms],
        ),
        customers=table("customer_id signed_up_at", ("old", day(-400))),
    )
    query = "select duration, at_risk, churned, censored from churn_survival_curves order by 1"
    assert results.rows(query) == [
        (20, 4, 0, 1),
        (30, 3, 1, 0),
        (50, 2, 0, 1),
        (60, 1, 0, 1),
        (450, 1, 1, 0),
    ]
    assert (
        results.value("select exposure from churn_rates where tenure_band = 'all'")
        == 20 + 30 + 50 + 60 + 50
    )


@pytest.fixture(scope="module", params=["activity", "subscriptions"])
def business(request, tmp_path_factory):
    tables = demo(1500, request.param)
    inputs = {name: tables[name] for name in {"events", "customers", request.param} - {"activity"}}
    settings = {
        "models": ["logistic", "forest", "hybrid_forest"],
        "champion": "logistic",
        "segments": ["channel"],
    }
    return analyse(tmp_path_factory.mktemp("business"), settings, **inputs)


def test_leaving_within_the_horizon_is_the_label(business):
    query = "select bool_and(churned = (has_left and duration <= 30)), min(duration) from _.examples join _.durations using (example_number)"
    assert business.internal(query).row(0) == (True, 1)


def test_curves_fall_from_one_and_agree_with_the_published_score(business):
    curves = business.frame("from churn_customer_survival order by customer_id, time_ahead")
    scores = business.frame("from churn_scores order by customer_id")
    assert set(scores["model_name"]) == {"logistic"}
    assert curves.select(pl.col("survival").diff().over("customer_id").max()).item() <= 0
    assert set(curves.filter(time_ahead=0)["survival"]) == {1}
    assert np.allclose(1 - curves.filter(time_ahead=30)["survival"], scores["churn_probability"])

    times, survival = (
        curves["time_ahead"].unique().to_numpy(),
        curves["survival"].to_numpy().reshape(len(scores), -1),
    )
    assert np.allclose(scores["expected_remaining"], np.trapezoid(survival, times))
    for curve, median in zip(survival, scores["median_remaining"], strict=True):
        assert (
            curve[-1] > 0.5
            if median is None
            else np.interp(median, times, curve) == pytest.approx(0.5, abs=1e-5)
        )
    undiscounted = (
        scores["value_at_risk"] / scores["churn_probability"] * scores["expected_remaining"] / 30
    )
    assert (scores["expected_value"] / undiscounted).drop_nans().is_between(0.85, 1.0001).all()


def test_the_forecast_adds_up_the_curves(business):
    forecast = business.frame("from churn_forecast order by period_start")
    whole = forecast.filter(segment_name="all")
    expected = business.value(
        "select sum(1 - survival) from churn_customer_survival where time_ahead = 90"
    )
    assert whole["churners"][:3].sum() == pytest.approx(expected, abs=0.01)  # January to March
    assert forecast.filter(segment_name="channel")["revenue_lost"].sum() == pytest.approx(
        whole["revenue_lost"].sum()
    )
    for name in ("churners", "revenue_lost"):
        assert forecast.select(
            pl.col(name).is_between(f"{name}_low", f"{name}_high", "none").all()
        ).item()
