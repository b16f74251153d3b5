"""A small business with every input, and all that two engines could read differently."""

import numpy as np
import polars as pl

from support import day, random_log, table

NAMES = ["it's", "back\\slash", "${env:HOME}", "`tick`", None, "\u00a0spaced "]
SETTINGS = {
    "segments": ["kind.of `one`", "value_tier", "score"],
    "measures": ["minutes"],
    "timezone": "Asia/Kolkata",
    "period": "week",
    "active_event_types": ["order", "${env:HOME}"],
}


def inputs(customers=300):
    rng = np.random.default_rng(0)
    log = random_log(0, customers)
    rows = len(log)
    events = log.with_columns(
        pl.col("occurred_at").cast(pl.Datetime("ns", "UTC")) + pl.duration(hours=20),
        pl.col("event_type").replace("visit", "${env:HOME}"),
        pl.col("amount") / 7,
        quantity=rng.choice([1, 1, 2, 0, -1], rows),
        minutes=pl.Series(rng.exponential(9, rows)).scatter([3, 4], [None, float("nan")]),
        event_id=pl.Series(rng.integers(30 * rows, size=rows)) * 1e5,
    ).with_columns(pl.when(pl.int_range(rows) % 500 != 7).then("customer_id"))
    ids = [f"c{number}" for number in range(customers)]
    return {
        "events": events,
        "customers": pl.DataFrame(
            {
                "customer_id": [*ids, "c1", None],
                "Kind.of `one`": (NAMES * customers)[: customers + 2],
                "score": rng.choice([1.5, 2e7, np.nan], customers + 2),
                "born": [day(-n) if n % 9 else None for n in range(customers + 2)],
            }
        ),
        "identities": table("alias_id customer_id", ("c2", "c3"), ("c3", "c4"), ("c5", "c5")),
        "do_not_contact": table("customer_id", *[(own,) for own in ids[:50]]),
        "campaigns": table(
            "campaign_id customer_id assigned_at arm",
            *[("a\\b", own, day(250), ["Control", "mail"][n % 2]) for n, own in enumerate(ids)],
        ),
    }
