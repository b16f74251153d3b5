"""What reasons cost and how faithful they are, and how much spend a contact list reaches.

CHURNHOUSE_DATA=FOLDER python benchmarks/actions.py
"""

import tempfile
from pathlib import Path

import duckdb
import numpy as np

from churnhouse_udfs.on_duckdb import register, store_of
from real_sets import SETS
from timing import best_seconds

INPUTS = "main_churn_internal.churn_int_scored_inputs"


def seconds(database, query):
    return best_seconds(lambda: database.sql(query).fetchall())


def reasons(database):
    """Their time over that of the champion's own scoring, the share of the best possible top
    effect that they find, and how it compares with a topic taken at random."""
    ((champion,),) = database.sql("select model_id from churn_models where is_champion").fetchall()
    name, _, generation = champion.partition("-")
    members = ["bla", "xgboost", "logistic", "forest"] if name == "blend" else [name]
    rows = database.sql(f"select s from {INPUTS} s").to_arrow_table()["s"].combine_chunks()
    database.execute(f"create temp table given as from {INPUTS}")
    scores = ", ".join(f"sum(churn_predict('{own}-{generation}', given))" for own in members)
    explained = f"select sum(len(churn_reasons('{champion}', given, 'cpu'))) from given"
    cost = seconds(database, explained) / seconds(database, f"select {scores} from given")

    explainer = store_of(database).explainer(champion, "cpu")
    found, every = explainer.effects(rows), explainer.effects(rows, len(explainer.names))
    top = found.max(axis=1).mean()
    return name, len(explainer.names), cost, top / every.max(axis=1).mean(), top, every.mean()


def spend_reached(database, real, as_of):
    """The leavers' spend in the year before, as the shares held by the list and by the riskiest."""
    spend = dict(
        real.rows("events", "customer_id, occurred_at::date as day, amount")
        .filter(f"day between date '{as_of}' - 364 and date '{as_of}'")
        .aggregate("customer_id, greatest(sum(amount), 0)")
        .fetchall()
    )
    lost = {customer: spend[customer] * left for customer, left in real.outcomes(as_of).items()}
    return [
        sum(lost[customer] for (customer,) in database.sql(query).fetchall()) / sum(lost.values())
        for query in (
            f"select customer_id from churn_contact_list where contact_rank <= {len(lost) // 10}",
            f"select customer_id from churn_scores where risk_rank <= {len(lost) // 10}",
        )
    ]


def main():
    explained, reached = [], []
    for name in ("online_retail", "kkbox"):
        real = SETS[name]
        for place, as_of in enumerate(list(real.at_risk)[: 3 if name == "online_retail" else 1]):
            with tempfile.TemporaryDirectory() as out:
                real.run(as_of, out, contact_capacity=1000)
                with duckdb.connect(Path(out) / "build" / "build.duckdb") as database:
                    register(database)
                    if name == "online_retail":
                        reached.append((as_of, *spend_reached(database, real, as_of)))
                    if place == 0:
                        explained.append((name, *reasons(database)))

    print(
        "| Data | Champion | Topics | Time ÷ scoring | Top effect found | Top reason | Random topic |"
    )
    for row in explained:
        print("| {} | {} | {} | {:.1f}× | {:.1%} | {:.3f} | {:.3f} |".format(*row))
    print("\n| as_of | Contact list | Riskiest tenth | Ratio |")
    for as_of, listed, riskiest in [*reached, ("Mean", *np.mean([r[1:] for r in reached], axis=0))]:
        print(f"| {as_of} | {listed:.1%} | {riskiest:.1%} | {listed / riskiest:.1f}× |")


if __name__ == "__main__":
    main()
