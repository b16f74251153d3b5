"""What a run does about a collapsed input, a failing model, and old or strange state."""

import shutil

import duckdb
import numpy as np
import polars as pl
import pytest

from churnhouse.fitting.families import logistic
from churnhouse_udfs.errors import ChurnhouseError
from comparing import DESCRIPTIVE, differences
from replay import replay
from support import INTERNAL, Results, analyse, day, random_log, table

EVENTS = random_log(0, customers=1200)
BEFORE = EVENTS.filter(pl.col("occurred_at") <= day(380))
INPUTS = {"do_not_contact": table("customer_id", ("c1",))}
FITS = f"{INTERNAL}.churn_int_fits"


@pytest.fixture(scope="module")
def yesterday(folder):
    return analyse(folder, {"models": []}, events=BEFORE, **INPUTS)


@pytest.fixture
def results(yesterday, tmp_path):
    return Results(shutil.copytree(yesterday.out, tmp_path / "out"))


def change(results, statement):
    with duckdb.connect(results.out / "build" / "build.duckdb") as database:
        database.execute(statement)


TRICKLE = BEFORE.vstack(EVENTS.filter(pl.col("occurred_at") > day(380)).gather_every(20))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (INPUTS | {"events": EVENTS.filter(pl.col("occurred_at") > day(300))}, "rows up to 2024-01-16, and now has"),
        (INPUTS | {"events": EVENTS.filter(pl.col("occurred_at") < day(370))}, "in the two weeks up to 2024-01-16"),
        (INPUTS | {"events": TRICKLE}, "its last three days have at most"),
        ({"events": EVENTS}, "do_not_contact has collapsed"),
    ],
    ids=["history", "recent days", "trickle", "opt-outs"],
)  # fmt: skip
def test_a_collapse_stops_publication(yesterday, results, tmp_path, inputs, message):
    with pytest.raises(ChurnhouseError, match=f"{message}.*accept_collapse"):
        analyse(tmp_path, {"models": []}, **inputs)
    assert results.everything() == yesterday.everything()
    assert results.internal("select distinct as_of_date from churn_score_history").item() == day(
        380
    )


def test_an_accepted_collapse_is_the_new_normal(results, tmp_path):
    analyse(tmp_path, {"models": [], "accept_collapse": True}, events=TRICKLE, **INPUTS)
    assert ("collapse_accepted", "events", "customer_id") in results.findings()

    change(
        results, f"update {INTERNAL}.churn_int_published_runs set published_day = published_day - 1"
    )
    analyse(tmp_path, {"models": []}, events=TRICKLE, **INPUTS)
    assert results.findings()["as_of_unmoved", "events", "occurred_at"] == 1
    assert ("collapse_accepted", "events", "customer_id") not in results.findings()


def test_a_closure_only_warns(results, tmp_path):
    analyse(tmp_path, {"models": [], "as_of": str(day(390))}, events=BEFORE, **INPUTS)
    assert results.findings()["outage", "events", "occurred_at"] == 10


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("update churn_score_history set format_version = 2", "written by a newer Churnhouse"),
        (f"alter table {FITS} drop generation", "is damaged: it has no column generation"),
        (f"update {INTERNAL}.churn_int_contact_history set list_day = null", "is damaged: a row lacks"),
        (f"update {FITS} set graph = 'nonsense'", "is damaged: its graph cannot be loaded.*retrain"),
    ],
    ids=["newer", "column", "row", "graph"],
)  # fmt: skip
def test_strange_state_is_named(results, tmp_path, statement, message):
    change(results, statement)
    with pytest.raises(ChurnhouseError, match=message):
        analyse(tmp_path, {"models": []}, events=BEFORE, **INPUTS)


def test_old_fits_are_pruned_but_not_those_still_needed(results, tmp_path):
    change(
        results,
        f"""insert into {FITS} by name select fits.* replace (
            'recency-old' || n as model_id, 'old' || n as generation,
            trained_at - to_days(n::integer) as trained_at, trained_through_day - n as trained_through_day
        ) from {FITS} as fits, range(1, 9) as numbers(n);
        update churn_score_history set model_id = 'recency-old8'""",
    )
    analyse(tmp_path, {"models": [], "champion": "recency-old6"}, events=EVENTS, **INPUTS)
    pruned = [("recency-old5",), ("recency-old7",)]
    assert (
        results.rows("select model_id from churn_models where status = 'pruned' order by 1")
        == pruned
    )
    assert (
        results.internal("select model_id from _.fits where graph is null order by 1").rows()
        == pruned
    )
    assert results.value("select model_id from churn_models where is_champion") == "recency-old6"


def test_a_failing_family_is_recorded_and_stops_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(logistic, "_coefficients", lambda x, *_: (np.full(x.shape[1], np.nan), 0.0))
    settings, events = {"models": ["logistic", "xgboost", "blend"]}, random_log(1)
    results = analyse(tmp_path, settings, events=events)
    assert dict(results.rows("select model_name, status from churn_models")) == {
        "recency": "trained", "xgboost": "trained", "logistic": "failed", "blend": "failed",
    }  # fmt: skip
    assert "fewer than two of its members" in results.report().read_text(encoding="utf-8")

    again = analyse(tmp_path, settings, events=events)
    assert "training on" not in again.printed
    assert "Training failed    logistic" in again.printed


def test_a_short_replay_ends_as_a_rebuild_does(tmp_path):
    assert replay(tmp_path, 400, [40, 24, 8, 0], models=[]) == []


def assert_same_inputs(one, other):
    for query in (
        "from _.customer_days where row_count > 0",
        "from _.snapshots semi join _.scored using (customer_id, snapshot_day)",
        "from _.event_totals where row_count > 0",
    ):
        ours, theirs = (own.internal(query) for own in (one, other))
        assert len(theirs)
        assert ours.select(theirs.columns).sort(pl.all()).equals(theirs.sort(pl.all()))


def test_late_and_withdrawn_events_give_what_a_rebuild_does(tmp_path):
    events = pl.concat([random_log(1)] * 2).with_row_index()
    when, settings = pl.col("occurred_at"), {"models": [], "active_event_types": ["order"]}
    is_late = (when > day(390)) | ((when > day(370)) & (pl.col("index") % 3 == 0))
    analyse(tmp_path / "daily", settings, events=events.filter(~is_late))
    later = events.filter(when != day(365))
    daily, rebuilt = (analyse(tmp_path / n, settings, events=later) for n in ("daily", "rebuilt"))
    assert_same_inputs(daily, rebuilt)
    assert differences(daily.out, rebuilt.out, DESCRIPTIVE) == []

    orders = later.filter(event_type="order").select("customer_id", when).unique().sort(pl.all())
    expected = orders.select(when - when.shift().over("customer_id")).to_series().dt.total_days()
    gaps = "select event_day - previous_day from _.daily_activity where is_active order by customer_id, event_day"
    assert daily.internal(gaps).to_series().to_list() == expected.to_list()


def test_a_log_that_takes_two_passes_is_counted_once(tmp_path):
    rows = (
        "select 'c' || n % 7 as customer_id, date '2023-01-01' + (n // 90000)::int as occurred_at"
    )
    duckdb.execute(f"copy ({rows} from range(9000000) as t(n)) to '{tmp_path / 'log.parquet'}'")
    results = analyse(tmp_path, {"models": []}, events=tmp_path / "log.parquet")
    assert results.internal("select count(*), sum(row_count) from _.event_totals").row(0) == (
        700,
        9e6,
    )
    (compiled,) = results.out.glob("build/target/compiled/**/churn_int_event_totals.sql")
    assert compiled.read_text().count("day_key between") == 2


def test_any_change_to_a_past_day_is_seen(tmp_path):
    events = random_log(2).with_row_index("event_id").with_columns(minutes=pl.col("amount") % 7)
    analyse(tmp_path / "daily", {"models": []}, events=events)
    is_edited = pl.col("event_id") % 40 == 0
    later = pl.concat(
        [
            events.with_columns(pl.col("amount") + 100 * is_edited),
            events.tail(5).with_columns(occurred_at=day(30)),  # earlier copies, which now count
            events.head(1).with_columns(event_id=None, occurred_at=None),
        ],
        how="vertical_relaxed",
    ).filter(pl.col("occurred_at").ne_missing(day(200)))
    aliases = table("alias_id customer_id", ("c1", "c2"))
    for settings in (
        {"models": []},
        {"models": [], "measures": ["minutes"], "active_event_types": ["order"]},
    ):
        daily, rebuilt = (
            analyse(tmp_path / name, settings, events=later, identities=aliases)
            for name in ("daily", f"rebuilt{len(settings)}")
        )
        assert_same_inputs(daily, rebuilt)
        assert differences(daily.out, rebuilt.out, DESCRIPTIVE) == []


def test_reasons_can_be_left_out(yesterday, results):
    assert yesterday.value("select count(*) from churn_score_reasons") > 0
    analyse(results.out.parent, {"models": [], "reasons": False}, events=BEFORE, **INPUTS)
    assert results.value("select count(*) from churn_score_reasons") == 0
    assert results.rows("from churn_scores order by all") == yesterday.rows(
        "from churn_scores order by all"
    )
