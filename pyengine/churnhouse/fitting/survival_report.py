"""What is stored about a survival forest besides the forest: errors, drivers and clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.folds import FEWEST_TO_JUDGE, Fold
from churnhouse.learn.survival import forest as forests
from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse.learn.survival.metrics import (
    concordance,
    evaluation_times,
    integrated_brier,
    leaver_errors,
)
from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.models import Model
from churnhouse_udfs.rows import field, numbers, positions

Row = dict[str, Any]
MOST_JUDGED, GROUPS = 10_000, 10


def _judged(
    task: Task, whole: Lifetimes, fold: Fold, model: Model
) -> tuple[np.ndarray, Lifetimes, np.ndarray, np.ndarray, np.ndarray]:
    """Held-out rows, their lifetimes, the times, their curves given entry, and their clusters."""
    rows = task.examples.labelled(fold.held_out, MOST_JUDGED)
    lifetimes = whole[rows]
    later = [other for other in task.folds if other.split == "test" and other is not fold]
    if later:  # choosing between the forests must not draw on the test period
        closes = (
            task.examples.days[later[0].held_out].min() - task.plan.label_days + task.plan.horizon
        )
        lifetimes = lifetimes.censored_at(closes - task.examples.days[rows])
    times = evaluation_times(lifetimes)
    ahead = (times - lifetimes.entry.clip(0)[:, None]).clip(0)
    return (
        rows,
        lifetimes,
        times,
        *model.survival(task.examples.inputs.take(rows), ahead, lifetimes.entry),
    )


def metrics(task: Task, whole: Lifetimes, fold: Fold, number: int, model: Model) -> list[Row]:
    rows, lifetimes, times, survival, clusters = _judged(task, whole, fold, model)
    start = np.full(len(rows), -1.0)
    risk = forests.risk(times, model.survival(task.examples.inputs.take(rows), times, start)[0])
    customers = task.examples.customers[rows]

    def measure(chosen: np.ndarray) -> dict[str, float]:
        misses = np.abs(leaver_errors(lifetimes[chosen], times, survival[chosen]))
        return {
            "c_index": concordance(lifetimes[chosen], risk[chosen]),
            "integrated_brier": integrated_brier(lifetimes[chosen], times, survival[chosen]),
            "leavers_rmse": float(np.sqrt(np.mean(misses**2))),
            "leavers_mean_error": float(misses.mean()),
            "leavers_median_error": float(np.median(misses)),
        }

    slices = {"all": np.ones(len(rows), bool)}
    if clusters.max() > 0:
        slices |= {f"cluster={cluster + 1}": clusters == cluster for cluster in np.unique(clusters)}
    return [
        row | {"split": fold.split, "fold": number, "slice": name}
        for name, chosen in slices.items()
        if len(np.unique(customers[chosen & lifetimes.churned])) >= FEWEST_TO_JUDGE
        for row in _with_intervals(measure, chosen, customers)
    ]


def _with_intervals(
    measure: Callable[[np.ndarray], dict[str, float]], chosen: np.ndarray, customers: np.ndarray
) -> list[Row]:
    """By the jackknife, leaving out a tenth of the customers at a time."""
    parts = [measure(chosen & (customers % GROUPS != group)) for group in range(GROUPS)]
    rows = []
    for metric, value in measure(chosen).items():
        margin = (
            stats.t.ppf(0.975, GROUPS - 1)
            * np.std([p[metric] for p in parts])
            * np.sqrt(GROUPS - 1)
        )
        if np.isfinite(margin + value):
            high = value + margin if metric.startswith("leavers") else min(value + margin, 1)
            bounds = {"value": value, "value_low": max(value - margin, 0), "value_high": high}
            rows.append(bounds | {"metric": metric, "customers": len(np.unique(customers[chosen]))})
    return rows


def errors(task: Task, whole: Lifetimes, fold: Fold, model: Model) -> np.ndarray:
    """How far the predicted number of leavers was from the actual, at each time."""
    _, lifetimes, times, survival, _ = _judged(task, whole, fold, model)
    return np.abs(leaver_errors(lifetimes, times, survival))


def rank_test(task: Task, single: np.ndarray, hybrid: np.ndarray) -> Row:
    """The paper's paired rank test of the two forests' errors, here on the same customers."""
    p_value = float(stats.wilcoxon(single, hybrid).pvalue) if (single != hybrid).any() else 1.0
    place = {"split": task.folds[-1].split, "fold": len(task.folds), "slice": "all"}
    return place | {"metric": "rank_test_p", "value": p_value}


def drivers(task: Task, whole: Lifetimes, forest: forests.Forest, encoding: Encoding) -> list[Row]:
    rows = task.examples.labelled(task.folds[-1].held_out, MOST_JUDGED // 2)
    x = encoding.pack(task.examples.inputs.take(rows))["raw"]
    falls = np.nan_to_num(forests.permutation_importance(forest, x, whole[rows]))
    return [
        {"method": "permutation", "path": "features", "feature": column.name, "lag": 0}
        | {"importance": fall}
        for column, fall in zip(encoding.groups["raw"], falls.tolist(), strict=False)
    ]


def describe_clusters(task: Task, model: Model) -> list[Row]:
    """Each feature's median or commonest value, over each customer's latest example."""
    examples = task.examples
    rows = examples.labelled(task.all_rows)[::-1]
    rows = rows[np.unique(examples.customers[rows], return_index=True)[1]]
    features = examples.features.take(rows)
    clusters = model.survival(features, np.zeros(1))[1]
    described = []
    for cluster in np.unique(clusters).tolist():
        members = features.filter(clusters == cluster)
        for column in model.encoding.groups["scaled"]:
            values, number = field(members, column.name), None
            if column.categories:
                commonest = np.bincount(positions(values, column.categories)).argmax()
                text = [*column.categories, "(other)"][commonest] or None
            elif values.null_count < len(values):
                number = float(np.nanmedian(numbers(values)))
                text = f"{number:.6g}"
            else:
                text = None
            typical = {"typical_value": text, "typical_number": number}
            described.append(
                typical
                | {"cluster": cluster + 1, "feature": column.name, "customers": len(members)}
            )
    return described
