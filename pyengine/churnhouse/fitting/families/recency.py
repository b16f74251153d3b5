"""The baseline: risk from one number, with no more than a rising curve fitted to it.

The number is the days of silence. Without events it is the nearness of the renewal, or failing
that the youth of the subscription.
"""

from collections.abc import Iterator
from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pyarrow as pa

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.drift import feature_bins
from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import FEWEST_TO_TRAIN, Fold
from churnhouse.learn.export import to_onnx
from churnhouse.learn.monotone import RisingCurve
from churnhouse_udfs.encoding import MOST_DEVIATIONS, Column, Encoding
from churnhouse_udfs.rows import field

LOG_SCALE = 2.0
"""Keeps the logarithm of any number of days inside the encoding's range."""
PRIOR_WEIGHT = 10.0
"""The prior counts as this many examples, which keeps probabilities away from 0 and 1."""


def fits(task: Task, prior: pa.Table) -> Iterator[Fit]:
    plan, examples = task.plan, task.examples
    name, direction = _signal(plan, examples)
    encoding = Encoding({"signal": (Column(name, scale=LOG_SCALE, flags_missing=True),)})
    tensors = encoding.pack(examples.inputs)
    # An unknown number of days counts as a very long time.
    combine = direction * np.array([[1.0], [MOST_DEVIATIONS]], np.float32)
    x = tensors["signal"] @ combine
    days = np.geomspace(1, 6 * plan.horizon, 20) - 1
    guess = _guess(plan, days, direction, prior["wait"][0].as_py())

    def train(rows: np.ndarray, fold: Fold | None) -> Artifact:
        rows = examples.labelled(rows)
        # The guess draws on all the data, so a backtest leans on its own base rate instead.
        heights = np.full(len(days), task.base_rate(rows)) if fold else guess
        curve = RisingCurve.fit(
            np.append(x[rows], (direction * np.log1p(days) / LOG_SCALE).astype(np.float32)),
            np.append(examples.labels[rows], heights),
            np.append(examples.weights[rows], np.full(len(days), PRIOR_WEIGHT / len(days))),
        )
        return Artifact(to_onnx(lambda z: curve(z["signal"] @ combine, jnp), tensors), encoding)

    fit = backtest_and_train("recency", task, train, details={"signal": name})
    is_rough = min(examples.outcomes(examples.is_labelled)) < FEWEST_TO_TRAIN
    reason = "Few outcomes are known yet, so its probabilities are rough."
    # Every run that trains has this fit, so it also keeps what drift is measured against.
    yield replace(
        fit, reason=reason if is_rough else fit.reason, lists={"bins": feature_bins(task)}
    )


def _signal(plan: Plan, examples: Examples) -> tuple[str, int]:
    """The feature, and whether risk rises (1) or falls (-1) with it."""
    if plan.has_events:
        return "days_silent", 1
    renewals = field(examples.inputs, "days_to_renewal")
    if "days_to_renewal" not in plan.left_out and renewals.null_count < len(renewals):
        return "days_to_renewal", -1
    return "tenure_days", -1


def _guess(plan: Plan, days: np.ndarray, direction: int, wait: float) -> np.ndarray:
    """The risk before any label is known, from the mean `wait` in churn_int_recency_prior."""
    if plan.has_subscriptions:
        # The overall rate of leaving, tilted just enough to put customers in order.
        return -np.expm1(-plan.horizon / wait * ((1 + days) / plan.horizon) ** (0.1 * direction))
    # No visit in a horizon after `days` without one, if visit rates vary exponentially.
    return (days + wait) / (days + wait + plan.horizon)
