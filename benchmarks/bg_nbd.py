"""Does a buy-till-you-die probability (BG/NBD; Fader, Hardie and Lee, 2005) add to the features?

    python benchmarks/bg_nbd.py

Trains XGBoost on online_retail's snapshots with and without it.
"""

import tempfile

import duckdb
import numpy as np
import polars as pl
import xgboost
from scipy.optimize import minimize
from scipy.special import betaln, expit, gammaln
from sklearn.metrics import roc_auc_score

from churnhouse.learn import boosting
from real_sets import SETS


def log_terms(logs, rows):
    """The log likelihood of each history if the customer is alive, and if they have died."""
    r, alpha, a, b = np.exp(logs)
    x, age = rows["active_days_ever"].to_numpy() - 1, rows["days_known"].to_numpy() - 1
    last = age - rows["days_silent"].to_numpy()
    shared = gammaln(r + x) - gammaln(r) + r * np.log(alpha) - betaln(a, b)
    alive = shared + betaln(a, b + x) - (r + x) * np.log(alpha + age)
    dead = shared + betaln(a + 1, b + np.maximum(x, 1) - 1) - (r + x) * np.log(alpha + last)
    return alive, np.where(x > 0, dead, -np.inf), (r + x, alpha + age)


def with_bg_nbd(rows, logs, horizon):
    alive, dead, (shape, rate) = log_terms(logs, rows)
    p_alive = expit(alive - dead)
    return rows.with_columns(
        p_alive=p_alive, p_buys=p_alive * (1 - (rate / (rate + horizon)) ** shape)
    )


def auc(train, test, outcomes):
    def matrix(rows):
        return (
            rows.select(pl.selectors.numeric().exclude("snapshot_day", "weight"))
            .to_numpy()
            .astype(np.float32)
        )

    rows = boosting.Rows(matrix(train), train["churned"].to_numpy(), train["weight"].to_numpy())
    scores = boosting.boost(rows, {3: 150})[0].predict(xgboost.DMatrix(matrix(test)))
    return roc_auc_score([outcomes[customer] for customer in test["customer_id"]], scores)


real = SETS["online_retail"]
for as_of in real.at_risk:
    with tempfile.TemporaryDirectory() as out:
        real.run(as_of, out, models=[])
        with duckdb.connect(f"{out}/build/build.duckdb") as database:
            database.execute("use main_churn_internal")
            train = database.sql(
                "select churned, weight, inputs.* from churn_int_training_rows where churned is not null"
            ).pl()
            test = database.sql("from churn_int_scored natural join churn_int_snapshots").pl()
    logs = minimize(
        lambda p, rows: -np.logaddexp(*log_terms(p, rows)[:2]).mean(), [0, 4, -1, 1], train
    ).x
    richer = [with_bg_nbd(rows, logs, 90) for rows in (train, test)]
    outcomes = real.outcomes(as_of)
    print(
        f"{as_of}: AUC {auc(train, test, outcomes):.4f} without, {auc(*richer, outcomes):.4f} with"
    )
