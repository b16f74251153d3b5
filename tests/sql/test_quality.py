"""Leaks, outages, stray rows and aliases."""

import datetime

import numpy as np
import polars as pl
import pytest

from churnhouse_udfs.errors import ChurnhouseError
from support import analyse, day, demo, table


def leaks(results):
    return {column for check, _, column in results.findings() if check == "leaking_column"}


@pytest.mark.parametrize("as_of", ["2025-12-31", "2025-06-30"])
def test_todays_state_is_left_out_and_named(tmp_path, as_of):
    survey_date = datetime.datetime.fromisoformat(as_of) - datetime.timedelta(60)
    business = demo(1200)
    totals = (
        business["events"]
        .group_by("customer_id")
        .agg(lifetime_spend=pl.sum("amount"), last_seen=pl.max("occurred_at"), visits=pl.len())
    )
    is_gone = pl.col("last_seen") < datetime.datetime(2025, 11, 1)
    customers = (
        business["customers"]
        .join(totals, "customer_id")
        .with_columns(
            status=pl.when(is_gone).then(pl.lit("cancelled")).otherwise(pl.lit("active")),
            exit_survey=pl.when(pl.col("last_seen") < survey_date).then(pl.col("age") * 1.5),
            email=pl.col("customer_id") + "@example.com",
            born=pl.date(2024 - pl.col("age"), 1, 1),
        )
    )
    settings = {"as_of": as_of, "keep_features": ["visits"], "models": ["logistic"]}
    results = analyse(tmp_path, settings, events=business["events"], customers=customers)
    assert leaks(results) == {"lifetime_spend", "last_seen", "status", "exit_survey"}
    encoding = results.internal("select encoding from _.fits where model_name = 'logistic'").item()
    used = {name for name in customers.columns if f'"customers:{name}"' in encoding}
    assert used == {"channel", "country", "age", "born", "visits"}


def test_an_overwritten_billing_table_is_caught_and_an_honest_one_is_not(tmp_path):
    terms = demo(1200, "subscriptions")["subscriptions"]
    assert leaks(analyse(tmp_path / "honest", {"models": []}, subscriptions=terms)) == set()

    overwritten = (
        terms.sort("started_at")
        .group_by("customer_id")
        .agg(pl.first("started_at"), pl.last("ended_at", "renews_at", "plan", "monthly_amount"))
        .with_columns(auto_renew=pl.col("ended_at").is_null())
    )
    results = analyse(tmp_path / "overwritten", {"models": ["logistic"]}, subscriptions=overwritten)
    assert leaks(results) == {"renews_at", "auto_renew"}
    encodings = "".join(results.internal("select encoding from _.fits")["encoding"])
    assert "monthly_amount" in encodings
    assert not any(name in encodings for name in ("renew", "term_days"))


def daily_log(silent=()):
    """400 customers who come most days, each for 400 days or until they leave."""
    rng = np.random.default_rng(0)
    comes = (rng.random((400, 400)) < 0.6) & (np.arange(400) < rng.exponential(900, (400, 1)))
    rows = [(f"c{c}", day(n)) for c, n in zip(*np.nonzero(comes), strict=True) if n not in silent]
    return table("customer_id occurred_at", *rows)


@pytest.mark.parametrize(("horizon", "silent"), [(7, range(385, 392)), (30, range(393, 400))])
def test_a_week_without_tracking_is_not_mass_churn(tmp_path, horizon, silent):
    settings = {"horizon_days": horizon, "as_of": str(day(399)), "period": "week", "models": []}
    whole = analyse(tmp_path / "whole", settings, events=daily_log())
    broken = analyse(tmp_path / "broken", settings, events=daily_log(silent))
    assert ("outage", "events", "occurred_at") not in whole.findings()
    assert broken.findings()["outage", "events", "occurred_at"] == 7
    assert "outage" in broken.printed
    for query, tolerance in [
        ("select count(*) from churn_spells where status = 'churned'", 6),
        ("select expected_leavers from churn_summary", 4),
        ("select continuation_rate from churn_inactivity_curve where inactive_periods = 1", 0.01),
    ]:
        assert broken.value(query) == pytest.approx(whole.value(query), abs=tolerance)


def test_an_outage_is_seen_while_rarer_events_go_on(tmp_path):
    logins = daily_log(range(200, 214)).with_columns(event_type=pl.lit("login"))
    others = [(f"server{c}", day(n), f"job{c % 3}") for c in range(30) for n in range(400)]
    events = pl.concat([logins, table("customer_id occurred_at event_type", *others)])
    results = analyse(tmp_path, {"models": []}, events=events)
    assert results.findings()["outage", "events", "occurred_at"] == 14


def test_a_christmas_closure_is_noted_and_long_labels_stay_usable(tmp_path):
    weekends = {n for n in range(400) if day(n).weekday() >= 5}
    events = daily_log(weekends | set(range(200, 212)))
    results = analyse(tmp_path, {"horizon_days": 90, "models": []}, events=events)
    assert results.findings()["outage", "events", "occurred_at"] == 12
    query = f"select count(churned) from _.examples where date '1970-01-01' + snapshot_day::int between '{day(125)}' and '{day(195)}'"
    assert results.internal(query).item() > 1000


def test_stray_and_unreadable_rows_are_counted_and_move_nothing(tmp_path):
    clean = daily_log().with_columns(pl.col("occurred_at").cast(str), quantity=pl.lit("1"))
    odd = [
        ("c1", "1970-01-01", "1"),
        ("c2", str(day(420)), "1"),
        ("c3", "soon", "1"),
        ("c4", None, "1"),
    ]
    odd += [("c5", str(day(5)), "-2"), ("c6", str(day(5)), "many"), ("never", str(day(399)), "0")]
    events = pl.concat([clean, table("customer_id occurred_at quantity", *odd)])
    results = analyse(tmp_path, {"models": []}, events=events)
    assert results.findings() == {
        ("stray_date", "events", "occurred_at"): 2,
        ("missing_date", "events", "occurred_at"): 2,
        ("negative_quantity", "events", "quantity"): 1,
        ("unreadable_value", "events", "quantity"): 1,
    }
    assert results.value("select as_of_date from churn_summary") == day(399)
    assert results.value("select min(period_start) from churn_activity") == day(0)
    assert results.value("select count(*) from churn_spells where customer_id = 'never'") == 0
    assert results.value(
        "select bool_and(example != '' and action_taken != '') from churn_data_quality"
    )


def test_two_ids_are_one_person(tmp_path):
    visits = [("cookie", 0), ("email", 20), ("person", 40), ("tablet", 40), ("x", 40)]
    aliases = [("cookie", "email"), ("email", "person"), ("person", "person")]
    aliases += [("tablet", "person"), ("tablet", "other"), ("x", "y"), ("y", "x")]
    results = analyse(
        tmp_path,
        {"segments": ["city"], "models": []},
        events=table("customer_id occurred_at", *[(c, day(n)) for c, n in visits]),
        identities=table("alias_id customer_id", *aliases),
        customers=table("customer_id city", ("cookie", "Aberdeen"), ("person", "York")),
    )
    assert results.rows("select customer_id, started_on, status from churn_spells order by 1") == [
        ("person", day(0), "active"),
        ("tablet", day(40), "active"),
        ("x", day(40), "active"),
    ]
    assert results.findings()["shared_alias", "identities", "alias_id"] == 1
    assert results.findings()["alias_loop", "identities", "alias_id"] == 2
    assert set(results.frame("from churn_inactivity_pivot")["segment_value"]) == {"all", "York"}


def test_columns_changed_on_notice_are_caught_and_terms_agreed_at_the_start_are_not(tmp_path):
    rng = np.random.default_rng(0)
    rows = []
    for i in range(1500):
        start, is_flexible = int(rng.integers(700)), rng.random() < 0.5
        end = start + 30 * int(rng.geometric(0.1 if is_flexible else 0.05))
        # Only some leavers are marked, and some are marked before they leave.
        is_marked = end < 715 and rng.random() < 0.5
        seats = 0 if is_marked else int(rng.integers(1, 40))
        terms = "cancel_anytime" if is_flexible else "committed"
        rows.append((f"c{i}", day(start), day(end), not is_marked, seats, terms, day(start + 14)))
    columns = "customer_id started_at ended_at auto_renew seats terms trial_ends_at"
    results = analyse(tmp_path, {"models": []}, subscriptions=table(columns, *rows))
    assert leaks(results) == {"auto_renew", "seats"}


def test_a_partial_last_day_is_not_as_of_and_a_partial_loss_is_named(tmp_path):
    is_tracked = (pl.col("occurred_at") < day(370)) | pl.col("customer_id").str.contains("[12]$")
    events = pl.concat(
        [daily_log().filter(is_tracked), table("customer_id occurred_at", ("c1", day(400)))]
    )
    results = analyse(tmp_path, {"models": []}, events=events)
    assert results.value("select as_of_date from churn_summary") == day(399)
    assert "volume_drop" in results.printed


def test_billing_that_is_out_of_step_with_as_of_is_named(tmp_path):
    terms = table(
        "customer_id started_at ended_at", *[(f"c{n}", day(n), day(n + 90)) for n in range(100)]
    )
    assert "as_of_behind" in analyse(tmp_path, {"models": []}, subscriptions=terms).printed
    assert (
        "stale_data"
        in analyse(tmp_path, {"models": [], "as_of": str(day(400))}, subscriptions=terms).printed
    )
    with pytest.raises(ChurnhouseError, match="--column ended_at=end_date"):
        analyse(tmp_path, subscriptions=terms.rename({"ended_at": "End Date"}))
