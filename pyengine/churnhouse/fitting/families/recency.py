"""The baseline: risk from one number, with no more than a rising curve fitted to it.

The number is the days of silence. Without events it is the nearness of the renewal, or failing
that the youth of the subscription.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from duckdb import DuckDBPyRelation

from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.fit import Fit
from churnhouse.fitting.folds import FEWEST_TO_TRAIN, Fold
from churnhouse.learn.export import to_onnx
from churnhouse.learn.monotone import RisingCurve
from churnhouse_udfs.encoding import MOST_DEVIATIONS, Column, Encoding, field

LOG_SCALE = 2.0
"""Keeps the logarithm of any number of days inside the encoding's range."""
PRIOR_WEIGHT = 10.0
"""The prior counts as this many examples, which keeps probabilities away from 0 and 1."""


def fit(plan: Plan, examples: Examples, folds: list[Fold], prior: DuckDBPyRelation) -> Fit:
    name, direction = _signal(plan, examples)
    encoding = Encoding({"signal": (Column(name, scale=LOG_SCALE, flags_missing=True),)})
    tensors = encoding.pack(examples.inputs)
    # An unknown number of days counts as a very long time.
    combine = direction * np.array([[1.0], [MOST_DEVIATIONS]], np.float32)
    x = tensors["signal"] @ combine

    def learn(rows: np.ndarray, prior_x: np.ndarray, prior_y: np.ndarray) -> RisingCurve:
        rows = rows[examples.is_labelled[rows]]
        return RisingCurve.fit(
            np.append(x[rows], prior_x.astype(np.float32)),
            np.append(examples.labels[rows], prior_y),
            np.append(examples.weights[rows], np.full(len(prior_x), PRIOR_WEIGHT / len(prior_x))),
        )

    days = np.geomspace(1, 6 * plan.horizon, 20) - 1
    prior_x = direction * np.log1p(days) / LOG_SCALE
    guess = _guess(plan, days, direction, prior.fetchall()[0][0])
    curve = learn(np.arange(len(x)), prior_x, guess)

    def predict(inputs: dict[str, Any]) -> Any:
        return curve(inputs["signal"] @ combine, jnp)

    is_guessed = min(examples.outcomes(examples.is_labelled)) < FEWEST_TO_TRAIN
    # The guess draws on all the data, so a backtest gets a prior that knows nothing.
    even = np.full(len(days), 0.5)
    return Fit(
        to_onnx(predict, tensors),
        encoding,
        [learn(fold.train, prior_x, even)(x[fold.held_out]) for fold in folds],
        {"signal": name},
        "Few outcomes are known yet, so its probabilities are rough." if is_guessed else None,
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
