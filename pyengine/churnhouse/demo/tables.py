"""The simulated business as input tables.

    python -m churnhouse.demo.tables FOLDER --customers 1000000

writes them as Parquet, a block of customers at a time. A customer has about 100 events.
"""

import argparse
import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from churnhouse.demo import billing, business
from churnhouse.demo.business import Customers

BLOCK = 20_000
OFFER_COST = 0.5
EVENT_TYPES = ("login", "browse", "purchase", "support")
EVENTS_PER_VISIT = np.array([[0, 0.8, 0.22, 0.01], [0, 0.4, 0.08, 0.15]])
"""The mean number of each type when engaged, and when fading. Every visit has one login too."""

Tables = dict[str, pa.Table]


def blocks(customers: int, scenario: str = "activity", seed: int = 0) -> Iterator[Tables]:
    """The tables for each block of customers. The scenario decides which risk is the true one."""
    for first in range(0, customers, BLOCK):
        rng = np.random.default_rng([seed, first])
        people = business.simulate(np.arange(first, min(first + BLOCK, customers)), rng)
        ids = pa.array([f"simulated-{number:07d}" for number in people.numbers])
        terms, risk_of_leaving = billing.bill(people, rng)
        risk = risk_of_leaving if scenario == "subscriptions" else business.risk_of_silence(people)
        yield {
            "events": _events(people, ids, rng),
            "customers": pa.table(
                {
                    "customer_id": ids,
                    "signed_up_at": _dates(people.sign_up),
                    "channel": pa.array(business.CHANNELS).take(people.channel),
                    "country": pa.array(business.COUNTRIES).take(people.country),
                    "age": people.age,
                }
            ),
            "subscriptions": _subscriptions(terms, ids),
            "campaigns": _campaigns(people, ids),
            "true_risk": pa.table(
                {"customer_id": ids, "true_risk": pa.array(risk, from_pandas=True)}
            ),
        }


def demo_table(name: str, customers: str, scenario: str) -> pa.Table:
    """One whole table, for a dbt model."""
    return pa.concat_tables(block[name] for block in _all_blocks(int(customers), scenario))


def write(folder: Path, customers: int, scenario: str = "activity", seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as files:
        writers: dict[str, pq.ParquetWriter] = {}
        for block in blocks(customers, scenario, seed):
            for name, table in block.items():
                if name not in writers:
                    writer = pq.ParquetWriter(folder / f"{name}.parquet", table.schema)
                    writers[name] = files.enter_context(writer)
                writers[name].write_table(table)


@functools.lru_cache(maxsize=1)
def _all_blocks(customers: int, scenario: str) -> list[Tables]:
    return list(blocks(customers, scenario))


def _dates(days: np.ndarray) -> pa.Array:
    return pa.array(business.FIRST_DATE + days, mask=days < 0)


def _events(people: Customers, ids: pa.Array, rng: np.random.Generator) -> pa.Table:
    day, who = np.nonzero(people.visits)
    counts = rng.poisson(EVENTS_PER_VISIT[people.states[day, who]])
    counts[:, 0] = 1
    visit, kind = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(EVENT_TYPES))
    seconds = day[visit] * 86400 + rng.integers(6 * 3600, 86400, len(visit))
    amount = (people.basket[who[visit]] * rng.lognormal(0, 0.4, len(visit))).round(2)
    return pa.table(
        {
            "customer_id": ids.take(who[visit]),
            "occurred_at": business.FIRST_DATE + seconds.astype("timedelta64[s]"),
            "event_type": pa.array(EVENT_TYPES).take(kind),
            "amount": pa.array(amount, mask=kind != EVENT_TYPES.index("purchase")),
        }
    )


def _campaigns(people: Customers, ids: pa.Array) -> pa.Table:
    is_offered = people.is_offered[people.is_in_campaign]
    return pa.table(
        {
            "campaign_id": pa.repeat("autumn offer", len(is_offered)),
            "customer_id": ids.filter(people.is_in_campaign),
            "assigned_at": _dates(np.full(len(is_offered), business.CAMPAIGN_DAY)),
            "arm": pc.if_else(is_offered, "offer", "control"),
            "cost": OFFER_COST * is_offered,
        }
    )


def _subscriptions(terms: dict[str, np.ndarray], ids: pa.Array) -> pa.Table:
    dates = ("started_at", "ended_at", "renews_at", "cancelled_at")
    reason = pc.if_else(terms["cancelled_at"] >= 0, "cancelled", "not_renewed")
    return pa.table(
        {"customer_id": ids.take(terms["customer"])}
        | {name: _dates(terms[name]) for name in dates}
        | {
            "auto_renew": terms["auto_renew"],
            "plan": pa.array(billing.PLANS).take(terms["plan"]),
            "monthly_amount": billing.PRICES[terms["plan"]],
            "end_reason": pc.if_else(terms["lapses"], reason, None),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a simulated business as Parquet files.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--customers", type=int, default=5000)
    parser.add_argument("--scenario", choices=["activity", "subscriptions"], default="activity")
    parser.add_argument("--seed", type=int, default=0)
    write(**vars(parser.parse_args()))
