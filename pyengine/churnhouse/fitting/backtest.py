"""The procedure that every family goes through: train and judge on each fold, then train on all.

Backtests score through the exported graph, exactly as SQL will.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import FEWEST_TO_JUDGE, Fold
from churnhouse.fitting.progress import say
from churnhouse_udfs.models import Model, calibrated, log_odds

RECENT_ROWS = 8000
HALF_LIFE = 6
"""In horizons."""
NOT_BY_TIME = "Validated on held-out customers: the data is too short to hold out later dates."

Train = Callable[[np.ndarray, Fold | None], Artifact]
"""Learns from the given rows: those of a fold, or all of them for the final model."""


@dataclass(frozen=True)
class Task:
    plan: Plan
    examples: Examples
    folds: list[Fold]
    names: list[str]
    """The models wanted of this family."""

    @property
    def tuning_fold(self) -> Fold:
        """The latest validation fold."""
        return [fold for fold in self.folds if fold.split == "validation"][-1]

    @property
    def all_rows(self) -> np.ndarray:
        return np.arange(len(self.examples.days))

    def base_rate(self, rows: np.ndarray) -> float:
        return float(np.average(self.examples.labels[rows], weights=self.examples.weights[rows]))

    def freshness(self, days: np.ndarray) -> np.ndarray:
        """How much examples of these days count in training: a business changes."""
        if (self.examples.splits == "validation").any():  # the user's split overrides time
            return np.ones(len(days))
        return 0.5 ** ((days.max() - days) / (HALF_LIFE * self.plan.horizon))

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        """The rows' weights, scaled so that a customer counts about once in each horizon."""
        examples = self.examples
        spans = examples.days[rows] // self.plan.horizon
        distinct = len(np.unique(np.column_stack([examples.customers[rows], spans]), axis=0))
        return examples.weights[rows] * distinct / examples.weights[rows].sum()


def backtest_and_train(name: str, task: Task, train: Train, details: dict[str, Any]) -> Fit:
    examples = task.examples
    uncalibrated: list[np.ndarray] = []
    backtests = []
    for fold in task.folds:
        artifact = train(fold.train, fold)
        slope, shift = _calibration(task, artifact.model, fold.train, uncalibrated)
        uncalibrated.append(log_odds(artifact.model.predict(examples.inputs.take(fold.held_out))))
        backtests.append(calibrated(uncalibrated[-1], slope, shift))

    say(f"{name}: training on all {examples.is_labelled.sum():,} examples")
    artifact = train(task.all_rows, None)
    slope, shift = _calibration(task, artifact.model, task.all_rows, uncalibrated)
    final = replace(artifact, encoding=replace(artifact.encoding, slope=slope, shift=shift))
    is_given = (examples.splits == "validation").any()
    is_by_customer = not is_given and not all(fold.is_by_time for fold in task.folds)
    return Fit(name, final, backtests, details, NOT_BY_TIME if is_by_customer else None)


def _calibration(
    task: Task, model: Model, rows: np.ndarray, earlier: list[np.ndarray]
) -> tuple[float, float]:
    """The slope comes from the `earlier` backtests, as far as `rows` holds their outcomes. The
    shift keeps the mean right, then moves it towards the base rate of the latest horizon."""
    from churnhouse.learn import blending  # scipy is slow to import

    examples = task.examples
    rows = examples.labelled(rows)
    if min(examples.outcomes(np.isin(task.all_rows, rows))) < FEWEST_TO_JUDGE:
        return 1.0, 0.0

    slope = 1.0
    if earlier:
        judged = np.concatenate([fold.held_out for fold in task.folds[: len(earlier)]])
        is_known = np.isin(judged, rows)
        if len(judged := judged[is_known]):
            slope = blending.calibration_slope(
                np.concatenate(earlier)[is_known],
                examples.labels[judged],
                task.evidence(judged),
                examples.days[judged] // task.plan.horizon,
            )

    shift = 0.0
    latest = rows[examples.days[rows] > examples.days[rows].max() - task.plan.horizon]
    for chosen, pull in [(rows, 1e-3), (latest, blending.SHIFT_PULL)]:
        chosen = examples.labelled(chosen, RECENT_ROWS)
        scores = slope * log_odds(model.predict(examples.inputs.take(chosen))) + shift
        shift += blending.calibration_shift(
            scores, examples.labels[chosen], task.evidence(chosen), pull
        )
    return slope, shift
