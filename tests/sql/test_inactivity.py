"""Flags, pivot and curve, against a plain Python implementation."""

import datetime
import itertools
from collections import Counter

import numpy as np
import polars as pl
import pytest

from support import analyse, day, random_log, table

FIRST_DAY = {
    "day": lambda d: d,
    "week": lambda d: d - datetime.timedelta(d.weekday()),
    "month": lambda d: d.replace(day=1),
    "quarter": lambda d: d.replace(month=(d.month - 1) // 3 * 3 + 1, day=1),
    "year": lambda d: d.replace(month=1, day=1),
}


def reference_flags(events, sign_ups, period, as_of):
    start_of = FIRST_DAY[period]
    dates = pl.date_range(events["occurred_at"].min(), as_of + datetime.timedelta(1), eager=True)
    periods = sorted({start_of(date) for date in dates})[:-1]
    flags = {}
    for (customer,), own in events.group_by("customer_id"):
        active, silence = {start_of(date) for date in own["occurred_at"]}, -1
        for start in periods:
            silence = 0 if start in active else silence + (silence >= 0)
            if silence >= 0 or start >= start_of(sign_ups.get(customer, datetime.date.max)):
                flags[customer, start] = silence
    return flags, periods


def reference_rates(flags, periods, average):
    n = Counter((silence, start) for (_, start), silence in flags.items())
    rates = {}
    for k in range(1, len(periods)):
        pairs = [(n[k, now], n[k - 1, before]) for before, now in itertools.pairwise(periods)]
        if pairs := np.array([pair for pair in pairs[-4:] if pair[1]]).reshape(-1, 2).tolist():
            kept, base = np.transpose(pairs)
            rates[k] = kept.sum() / base.sum() if average == "pooled" else np.mean(kept / base)
    return rates


@pytest.mark.parametrize(
    ("period", "average", "days"),
    [
        ("day", "pooled", 90),
        ("week", "mean", 300),
        ("month", "pooled", 400),
        ("quarter", "mean", 640),
        ("year", "pooled", 1100),
    ],
)
def test_flags_and_curves_equal_a_reference(tmp_path, period, average, days):
    events = random_log(days, days=days)
    firsts = events.group_by("customer_id").agg(pl.col("occurred_at").min()).sort("customer_id")
    sign_ups = {
        c: on - datetime.timedelta(i % 70) for i, (c, on) in enumerate(firsts.rows()) if i % 3
    }
    kinds = {c: "ab"[i % 2] for i, c in enumerate(firsts["customer_id"])}
    customers = table(
        "customer_id signed_up_at kind", *[(c, sign_ups.get(c), k) for c, k in kinds.items()]
    )
    as_of = day(days - 4)
    settings = {"period": period, "curve_average": average, "curve_limit": 2, "as_of": str(as_of)}
    settings |= {"segments": ["Kind", "value_tier"], "models": []}
    results = analyse(tmp_path, settings, events=events, customers=customers)

    flags, periods = reference_flags(events, sign_ups, period, as_of)
    rows = results.rows(
        "select customer_id, period_start, is_active, inactive_periods from churn_activity"
    )
    assert sorted(rows) == sorted((*key, k == 0, k) for key, k in flags.items())

    for segment in ("all", "a", "b"):
        own = {key: k for key, k in flags.items() if segment in ("all", kinds[key[0]])}
        where = f"where segment_value = '{segment}'"
        pivot = results.rows(
            "select inactive_periods, period_start, customers from churn_inactivity_pivot "
            f"{where} and customers > 0"
        )
        assert {row[:2]: row[2] for row in pivot} == Counter(
            (k, on) for (_, on), k in own.items() if k >= 0
        )
        rates = reference_rates(own, periods, average)
        curve = results.frame(f"from churn_inactivity_curve {where} order by inactive_periods")
        assert dict(
            curve.select("inactive_periods", "continuation_rate").rows()[1:]
        ) == pytest.approx(rates)
        assert curve["churn_probability"][:3].to_list() == pytest.approx(
            [rates[1] * rates[2], rates[2], 1]
        )

    # Tiers change as customers spend, yet they must split everyone and keep rates within 1.
    totals = "select period_start, inactive_periods, sum(customers) from churn_inactivity_pivot where segment_name = '{}' group by all order by all"
    assert results.rows(totals.format("value_tier")) == results.rows(totals.format("all"))
    assert results.value("select max(continuation_rate) from churn_inactivity_pivot") <= 1
    assert results.value(
        "select bool_and(churn_probability between churn_probability_low and churn_probability_high"
        " and churn_probability_low >= 0 and churn_probability_high <= 1) from churn_inactivity_curve"
    )


def test_value_tiers_go_by_spend_up_to_that_time(tmp_path):
    rows = [
        (c, day(month * 31), spend)
        for month in range(3)
        for c, spend in [("a", 1), ("b", 5), ("c", 9)]
    ]
    events = table("customer_id occurred_at amount", *rows, ("a", day(63), 1000))
    results = analyse(tmp_path, {"segments": ["value_tier"], "models": []}, events=events)
    tiers = results.internal(
        "select segment_value from _.segments where customer_id = 'a' and segment_name = 'value_tier'"
        " order by period_number"
    )
    assert tiers["segment_value"].to_list() == ["low", "low", "high"]
