"""What holds for every public table, over small random businesses."""

import numpy as np
import polars as pl
import pytest

from churnhouse.app.catalog import public_tables
from comparing import DESCRIPTIVE, differences
from support import analyse, command, day, random_log, table

SHARES = (
    "churn_probability.*|survival.*|continuation_rate|.*retention_rate|cancellation_rate|.*churn_rate"
    "|predicted|observed|probability_.*|.*_p|p_value"
)


def business(seed):
    """Even seeds have subscriptions."""
    rng = np.random.default_rng(seed)
    size, days = rng.integers(120, 220), rng.integers(250, 450)
    ids = [f"c{number}" for number in range(size)]
    events = random_log(seed, size, days)
    hours = pl.duration(hours=pl.Series(rng.integers(24, size=len(events))))
    inputs = {
        "events": events.with_columns(pl.col("occurred_at").cast(pl.Datetime("us", "UTC")) + hours),
        "customers": pl.DataFrame(
            {"customer_id": ids, "kind": rng.choice(["I", "i", "é", ""], size)}
        ),
        "campaigns": table(
            "campaign_id customer_id assigned_at arm",
            *[("offer", own, day(days // 2), str(rng.choice(["control", "mail"]))) for own in ids],
        ),
    }
    if seed % 2 == 0:
        starts = rng.integers(days, size=2 * size)
        inputs["subscriptions"] = table(
            "customer_id started_at ended_at monthly_amount",
            *[
                (own, day(start), day(start + rng.exponential(90)), float(rng.choice([0, 9.9, 25])))
                for own, start in zip(2 * ids, starts, strict=True)
            ],
        )
    settings = {
        "horizon_days": int(rng.choice([7, 14, 30])),
        "period": str(rng.choice(["week", "month"])),
        "timezone": str(rng.choice(["UTC", "America/New_York"])),
        "segments": ["kind", "value_tier"],
    }
    return settings, inputs


@pytest.fixture(scope="module", params=[0, 1])
def case(request, tmp_path_factory):
    settings, inputs = business(request.param)
    models = {"models": ["forest", "hybrid_forest", "cnn"] if request.param else ["forest"]}
    return settings, inputs, analyse(tmp_path_factory.mktemp("case"), settings | models, **inputs)


def test_keys_are_whole_and_unique(case):
    for name, own in public_tables().items():
        keys = case[2].frame(f"select {', '.join(own.key)} from {name}")
        assert not keys.is_duplicated().any(), name
        assert keys.null_count().sum_horizontal().item() == 0, name


def test_probabilities_lie_between_0_and_1_and_inside_their_intervals(case):
    checked = 0
    for name in public_tables():
        rows = case[2].frame(f"from {name}")
        for column in rows.select(pl.col(f"^({SHARES})$")):
            assert column.drop_nulls().is_between(0, 1).all(), (name, column.name)
            checked += column.count() > 0
        for low in rows.select(pl.col("^.*_low$")):
            middle, high = rows[low.name[:-4]], rows[f"{low.name[:-4]}_high"]
            assert ((low <= middle + 1e-9) & (middle <= high + 1e-9)).all(), (name, low.name)
        assert not any(column.is_nan().any() for column in rows.select(pl.col(pl.Float64))), name
    assert checked > 20


def test_survival_never_rises(case):
    for name, curve, time in [
        ("churn_survival_curves", "segment_name, segment_value", "duration"),
        ("churn_customer_survival", "customer_id", "time_ahead"),
    ]:
        step = f"survival - lag(survival) over (partition by {curve} order by {time})"
        assert case[2].value(f"select max(step) from (select {step} as step from {name})") <= 1e-12


def test_row_order_names_and_the_machines_zone_and_locale_change_no_description(case, tmp_path):
    settings, inputs, results = case
    words = [
        f"--set={name}={value}" for name, value in (settings | {"models": ["logistic"]}).items()
    ]
    for name, rows in inputs.items():
        renamed = rows.with_columns(pl.col("customer_id").str.reverse())
        renamed.sample(fraction=1, shuffle=True, seed=0).write_parquet(tmp_path / f"{name}.parquet")
        words += [f"--{name}", tmp_path / f"{name}.parquet"]
    elsewhere = {
        "TZ": "Pacific/Kiritimati",
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    done = command("churnhouse", "run", "--out", tmp_path, *words, **elsewhere)
    assert done.returncode == 0, done.stderr

    def restored(rows):
        return rows.with_columns(pl.col("^customer_id$").str.reverse()).drop(
            "example", strict=False
        )

    def original(rows):
        return rows.drop("example", strict=False)

    assert differences(results.out, tmp_path, DESCRIPTIVE, 1e-8, (original, restored)) == []
