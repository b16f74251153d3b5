"""Spells, labels, cohorts and revenue, against a day-by-day reference."""

import datetime
from collections import Counter, defaultdict

import numpy as np
import polars as pl
import pytest

from support import START, analyse, day, random_log, table

AS_OF, HORIZON = 420, 20
COLUMNS = "customer_id started_at ended_at monthly_amount end_reason"
MONTH_ENDS = [n for n in range(AS_OF + 1) if day(n + 1).day == 1]


def random_terms(seed):
    rng = np.random.default_rng(seed)
    terms = {}
    for customer in range(200):
        start, rows = rng.integers(400), {}
        for _ in range(rng.integers(1, 7)):
            end = start + rng.choice(
                [0, 1, 15, 30, 31, 90, 10_000], p=[0.1, 0.1, 0.2, 0.2, 0.2, 0.15, 0.05]
            )
            reason = "completed" if end % 4 == 0 else "cancelled"
            rows[start, end] = (int(start), int(end), int(rng.choice([0, 10, 25, 50])), reason)
            start = max(0, end + rng.choice([-20, -1, 0, 0, 1, 9, 10, 11, 60]))
        terms[f"c{customer}"] = [row for row in rows.values() if row[0] < 1000]
    return terms


def reference_spells(rows, gap):
    """(start, end, status), by walking through the days."""
    rows = [row for row in rows if row[0] <= AS_OF]
    covered = [n for n in range(AS_OF + 1) if any(start <= n < end for start, end, *_ in rows)]
    spans = []
    for n in covered:
        if spans and n - spans[-1][1] <= gap:
            spans[-1][1] = n + 1
        else:
            spans.append([n, n + 1])
    if rows and not spans:
        spans = [[min(rows)[0]] * 2]
    for start, end in spans:
        if end > AS_OF:
            yield start, None, "active"
        elif end + gap > AS_OF:
            yield start, end, "in_grace"
        else:
            yield start, end, "completed" if end % 4 == 0 else "churned"


def spell_on(spells, n):
    return next(
        (s for s in spells if s[0] <= n and (s[2] in ("active", "in_grace") or n < s[1])), None
    )


def revenue_on(rows, spells, n):
    if not spell_on(spells, n):
        return 0
    amounts = (
        [amount for start, end, amount, _ in rows if start <= m < end] for m in range(n, -1, -1)
    )
    return sum(next(filter(None, amounts), []))


@pytest.fixture(scope="module", params=[(0, 10), (1, 0), (2, 45)])
def business(request, tmp_path_factory):
    seed, gap = request.param
    terms = random_terms(seed)
    rows = [
        (c, day(s), None if e > 5000 else day(e), *rest) for c in terms for s, e, *rest in terms[c]
    ]
    settings = {"as_of": str(day(AS_OF)), "gap_days": gap, "horizon_days": HORIZON, "models": []}
    settings |= {"non_churn_reasons": ["completed"], "segments": ["value_tier", "monthly_amount"]}
    results = analyse(
        tmp_path_factory.mktemp("business"),
        settings,
        subscriptions=table(COLUMNS, *rows),
        events=random_log(seed, days=AS_OF),
    )
    return results, terms, {c: list(reference_spells(rows, gap)) for c, rows in terms.items()}, gap


def reference_label(business, customer, n):
    _, terms, spells, gap = business
    if n + HORIZON + gap > AS_OF or not any(s <= n < e for s, e, *_ in terms[customer]):
        return None
    _, end, status = spell_on(spells[customer], n)
    return status == "churned" and end <= n + HORIZON


def test_spells(business):
    results, _, spells, _ = business
    expected = [
        (customer, number, day(start), day(end), status)
        for customer in sorted(spells)
        for number, (start, end, status) in enumerate(spells[customer], start=1)
    ]
    assert results.rows("select * exclude end_reason from churn_spells order by all") == expected


def test_labels_and_who_is_scored(business):
    results, terms, _, _ = business
    examples = results.internal(
        "select customer_id, date '1970-01-01' + snapshot_day::int, churned from _.examples"
    )
    assert set(examples["churned"]) == {True, False, None}
    for customer, date, churned in examples.rows():
        assert churned == reference_label(business, customer, (date - START).days)
    covered = {c for c, rows in terms.items() if any(s <= AS_OF < e for s, e, *_ in rows)}
    assert set(results.frame("from churn_scores")["customer_id"]) == covered


def test_cancellation_rate_by_silence(business):
    results = business[0]
    outcomes = defaultdict(list)
    query = "select customer_id, last_day(period_start), inactive_periods from churn_activity"
    for customer, date, silence in results.rows(query):
        if (label := reference_label(business, customer, (date - START).days)) is not None:
            outcomes[silence].append(label)
    ours = results.rows(
        "select inactive_periods, cancellation_rate from churn_inactivity_curve"
        " where segment_name = 'all' and inactive_periods < 5"
    )
    assert dict(ours) == pytest.approx({k: np.mean(outcomes[k]) for k in range(5)})


def test_revenue_movements(business):
    results, terms, spells, _ = business
    expected = defaultdict(Counter)
    for customer, rows in terms.items():
        before, has_paid, previous_end = 0, False, None
        for n in MONTH_ENDS:
            now, month = revenue_on(rows, spells[customer], n), expected[day(n).replace(day=1)]
            if before and not now:
                _, end, status = spell_on(spells[customer], previous_end)
                month["completed" if status == "completed" and end <= n else "churned"] += before
            elif before:
                month["expansion" if now > before else "contraction"] += abs(now - before)
            else:
                month["reactivated" if has_paid else "new"] += now
            month.update(opening=before, closing=now)
            before, has_paid, previous_end = now, has_paid or now > 0, n
    ours = results.frame("from churn_revenue_movements where segment_name = 'all'")
    assert set(ours["period_start"]) == set(expected)
    for row in ours.rows(named=True):
        assert {name: row[name] for name in ours.columns[3:11] if row[name]} == +expected[
            row["period_start"]
        ]


def test_revenue_adds_up_in_every_segment(business):
    moves = business[0].frame("from churn_revenue_movements order by period_start")
    gains, losses = (
        pl.sum_horizontal("new", "expansion", "reactivated"),
        pl.sum_horizontal("contraction", "churned", "completed"),
    )
    carried = pl.col("closing").shift(fill_value=0).over("segment_name", "segment_value")
    assert moves.select((pl.col("opening") + gains - losses == pl.col("closing")).all()).item()
    assert moves.select((pl.col("opening") == carried).all()).item()
    assert moves[:, 3:11].min_horizontal().min() >= 0
    totals = moves.group_by("period_start", "segment_name").agg(pl.sum("closing"))
    assert totals.group_by("period_start").agg(pl.col("closing").n_unique())["closing"].max() == 1


def test_cohorts(business):
    results, _, spells, _ = business
    cohorts = results.frame("from churn_cohorts where segment_name = 'all'").rows(named=True)
    assert sum(row["customers"] for row in cohorts if row["age"] == 0) == sum(
        map(bool, spells.values())
    )
    for row in cohorts:
        members = [
            own
            for own in spells.values()
            if own and day(own[0][0]).replace(day=1) == row["cohort_start"]
        ]
        ends = [n for n in MONTH_ENDS if day(n) >= row["cohort_start"]]
        assert row["customers"] == len(members)
        assert row["is_complete"] == (row["age"] < len(ends))
        kept = (
            sum(bool(spell_on(own, ends[row["age"]])) for own in members)
            if row["is_complete"]
            else None
        )
        assert row["retained"] == kept


def date(month, number=1):
    return datetime.date(2024, month, number)


@pytest.fixture(scope="module")
def stories(folder):
    rows = [
        ("discount", date(1), date(3, 10), 20, None),
        ("discount", date(3, 10), None, 30, None),
        ("pause", date(1), date(2, 10), 50, None),
        ("pause", date(2, 10), date(4, 10), 0, None),
        ("pause", date(4, 10), None, 50, None),
        ("trial", date(1, 20), date(2, 3), 0, None),
        ("trial", date(2, 3), None, 15, None),
        ("brief", date(2), date(2, 10), 5, "cancelled"),
    ]
    subscriptions = table(COLUMNS, *rows, rows[0]).with_columns(plan=pl.col("customer_id"))
    settings = {"as_of": "2024-05-15", "segments": ["plan"], "models": []}
    return analyse(folder, settings, subscriptions=subscriptions)


def movements(results, story):
    rows = results.frame(f"from churn_revenue_movements where segment_value = '{story}'")
    names = rows.columns[4:10]
    return {
        (row["period_start"].month, name): row[name]
        for row in rows.rows(named=True)
        for name in names
        if row[name]
    }


def test_a_discount_that_ends_is_expansion_and_a_repeated_row_counts_once(stories):
    assert movements(stories, "discount") == {(1, "new"): 20, (3, "expansion"): 10}
    assert stories.findings()["repeated_row", "subscriptions", "customer_id"] == 1


def test_falling_to_nothing_and_back_is_churn_and_reactivation(stories):
    assert movements(stories, "pause") == {
        (1, "new"): 50,
        (2, "churned"): 50,
        (4, "reactivated"): 50,
    }


def test_a_converted_trial_is_new(stories):
    assert movements(stories, "trial") == {(2, "new"): 15}


def test_an_unfinished_period_has_no_retention_rate(stories):
    query = "select distinct is_complete, retention_rate from churn_cohorts where cohort_start + interval (age) month = '2024-05-01'"
    assert stories.rows(query) == [(False, None)]


def test_a_cohort_that_kept_nobody_stays_in_the_pooled_average(stories):
    query = "select retention_rate, average_retention_rate from churn_cohorts where segment_name = 'all' and age = 1 order by cohort_start"
    assert stories.rows(query) == [(1, 0.75), (0, 0.75)]
