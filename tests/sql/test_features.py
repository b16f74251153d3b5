"""An activity business's spells, labels and snapshots, against plain Python."""

import numpy as np
import polars as pl
import pytest

from support import START, active_days, analyse, day, random_log, table

AS_OF, HORIZON, GAP = 380, 20, 35
EPOCH = (START - START.replace(year=1970)).days


@pytest.fixture(scope="module")
def events():
    return random_log(7).with_columns(minutes=pl.col("amount") / 4)


@pytest.fixture(scope="module")
def orders(events):
    return active_days(
        events.filter(pl.col("event_type") == "order", pl.col("occurred_at") <= day(AS_OF))
    )


@pytest.fixture(scope="module")
def results(folder, events):
    versions = [(f"c{i}", day(n), f"v{n}") for i in range(150) for n in (0, 200, 390)]
    settings = {"as_of": str(day(AS_OF)), "horizon_days": HORIZON, "gap_days": GAP}
    settings |= {"active_event_types": ["order"], "measures": ["minutes"], "models": ["bla"]}
    return analyse(
        folder, settings, events=events, customers=table("customer_id valid_from tier", *versions)
    )


def label(days, n):
    if n + HORIZON <= AS_OF and any(n - GAP < d <= n for d in days):
        return not any(n < d <= n + HORIZON for d in days)
    return None


def test_spells_end_after_enough_silence(results, orders):
    expected = []
    for customer, days in orders.items():
        starts = [d for d in sorted(days) if not days & set(range(d - GAP, d))]
        lasts = [d for d in sorted(days) if not days & set(range(d + 1, d + GAP + 1))]
        for start, last in zip(starts, lasts, strict=True):
            ending = (day(last + 1), "churned") if last + GAP <= AS_OF else (None, "active")
            expected.append((customer, day(start), *ending))
    query = "select customer_id, started_on, ended_on, status from churn_spells order by 1, 2"
    assert results.rows(query) == sorted(expected, key=lambda spell: spell[:2])


def test_everyone_at_risk_is_scored_and_nobody_who_bought_once_long_ago(results, orders):
    expected = {c: AS_OF - max(days) for c, days in orders.items() if max(days) > AS_OF - GAP}
    assert any(len(days) == 1 and c not in expected for c, days in orders.items())
    assert dict(results.rows("select customer_id, days_inactive from churn_scores")) == expected


def test_sequences_come_from_everyone_at_risk_at_any_step(results, orders):
    examples = results.internal(
        f"select customer_id, snapshot_day - {EPOCH} as n, churned from _.examples"
    )
    ours = {(c, n): churned for c, n, churned in examples.rows()}
    steps = results.internal(
        f"select e.customer_id, e.snapshot_day - {EPOCH}, steps_ago, s.churned"
        " from _.example_steps s join _.examples e using (example_number)"
    )
    ours = {(*key, 0): v for key, v in ours.items() if v is not None} | {
        row[:3]: row[3] for row in steps.rows()
    }
    expected = {
        (customer, n, ago): label(days, n - ago * HORIZON)
        for customer, days in orders.items()
        for n in set(examples["n"])
        for ago in range(6)
    }
    assert ours == {key: value for key, value in expected.items() if value is not None}


def test_a_snapshot_holds_what_was_known_on_its_day(results, events, orders):
    inputs = results.internal(
        "from _.model_inputs order by md5(customer_id || snapshot_day) limit 300"
    )
    for row in inputs.rows(named=True):
        n = row["snapshot_day"] - EPOCH
        own = events.filter(
            pl.col("customer_id") == row["customer_id"], pl.col("occurred_at") <= day(n)
        )
        recent = own.filter(pl.col("occurred_at") > day(n - HORIZON))
        days = sorted(d for d in orders[row["customer_id"]] if d <= n)
        assert row["days_inactive"] == n - days[-1]
        assert row["tenure_days"] == (day(n) - own["occurred_at"].min()).days
        assert row["usual_gap"] == (pytest.approx(np.diff(days).mean()) if len(days) > 1 else None)
        assert row["active_days_20d"] == sum(d > n - HORIZON for d in days)
        assert row["amount_20d"] == recent["amount"].sum()
        assert row["events:minutes_20d"] == recent["minutes"].sum()
        assert row["customers:tier"] == ("v200" if n >= 200 else "v0")
        history = [
            ((day(n) - on).days, kind, 1, amount, minutes)
            for _, on, kind, amount, minutes in own.rows()
        ]
        sequence = sorted(tuple(entry.values()) for entry in row["activity"] or [])
        assert sequence == sorted(entry for entry in history if entry[0] < 6 * HORIZON)
        pasts = {ago: [d for d in days if d <= n - ago * HORIZON] for ago in range(6)}
        lapsed = [
            ago for ago, past in pasts.items() if past and past[-1] <= n - (ago + 1) * HORIZON
        ]
        assert sorted(row["lapsed_steps"] or []) == lapsed


def test_a_dated_attribute_is_read_at_each_step(results):
    encoding = results.internal("select encoding from _.fits where model_name = 'bla'").item()
    dynamic, static = encoding.split('"static"')
    assert "customers:tier" in dynamic
    assert "customers:tier" not in static


def test_cohorts_count_who_was_active(results, orders):
    months = {c: {day(d).year * 12 + day(d).month for d in days} for c, days in orders.items()}
    query = "select year(cohort_start) * 12 + month(cohort_start), age, retained from churn_cohorts where is_complete"
    rows = results.rows(query)
    assert len(rows) > 50
    for first, age, retained in rows:
        assert retained == sum(min(own) == first and first + age in own for own in months.values())
