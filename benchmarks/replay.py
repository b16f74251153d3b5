"""Replays nightly runs on the demo, and compares the end with a rebuild.

    python benchmarks/replay.py WORK_FOLDER

On the way come late events, a new event type, a changed setting and an outage.
"""

import argparse
import datetime
from pathlib import Path

import duckdb
import polars as pl

from churnhouse.app import runner
from churnhouse.app.files.staging import Inputs
from churnhouse.demo.tables import blocks
from comparing import DESCRIPTIVE, differences

LAST = datetime.date(2025, 12, 31)


def replay(work, customers, nights, **settings):
    """`nights` are how many days before the end each run is. Returns what is wrong."""
    (block,) = blocks(customers)

    def moment(share):
        return LAST - datetime.timedelta(round((1 - share) * nights[0]))

    day, number = pl.col("occurred_at").dt.date(), pl.int_range(pl.len())
    is_new_type = (day > moment(0.2)) & (pl.col("event_type") == "browse") & (number % 2 == 0)
    events = (
        pl.from_arrow(block["events"])
        .filter(~day.is_between(moment(0.7), moment(0.7) + datetime.timedelta(5)))
        .with_columns(
            event_type=pl.when(is_new_type).then(pl.lit("search")).otherwise("event_type"),
            loaded_at=day
            + pl.duration(days=pl.when(number % 20 == 0).then(number % 9).otherwise(0)),
        )
    )
    for name in ("customers", "campaigns"):
        pl.from_arrow(block[name]).write_parquet(work / f"{name}.parquet")
    inputs = Inputs({n: [str(work / f"{n}.parquet")] for n in ("events", "customers", "campaigns")})

    def run(out, as_of):
        events.filter(pl.col("loaded_at") <= as_of).write_parquet(work / "events.parquet")
        changed = {"segments": ["channel", "value_tier"], "history_days": 120}
        given = settings | {"as_of": str(as_of)} | (changed if as_of > moment(0.45) else {})
        runner.run(inputs, given, out, lambda line: None)
        with duckdb.connect(out / "churn.duckdb", read_only=True) as database:
            scores = "customer_id, as_of_date, churn_probability, model_id"
            return [
                set(database.sql(f"select {scores} from {table}").fetchall())
                for table in ("churn_scores", "churn_score_history")
            ]

    published, wrong = set(), []
    for ago in nights:
        scores, history = run(work / "nightly", as_of := LAST - datetime.timedelta(ago))
        published |= scores
        if not scores or history != published:
            wrong.append(f"The history on {as_of} is not what was published.")
    run(work / "rebuilt", as_of)
    with duckdb.connect(work / "nightly" / "churn.duckdb", read_only=True) as database:
        query = "select count(distinct as_of_date) from churn_contact_list"
        if database.sql(query).fetchall() != [(len(nights),)]:
            wrong.append("A contact list is missing.")
    return wrong + differences(work / "nightly", work / "rebuilt", DESCRIPTIVE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--customers", type=int, default=5000)
    parser.add_argument("--models", nargs="*")
    options = parser.parse_args()
    options.work.mkdir()
    problems = replay(
        options.work.resolve(), options.customers, range(89, -1, -1), models=options.models
    )
    print("\n".join(problems) or "90 runs end as a rebuild does, with a whole history.")
    raise SystemExit(bool(problems))
