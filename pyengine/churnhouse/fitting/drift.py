"""How each feature was spread in training. churn_drift compares today's customers with it."""

from typing import Any

import numpy as np

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.vocabulary import SEASON, learn_columns
from churnhouse_udfs.rows import field, numbers, positions


def feature_bins(task: Task) -> list[dict[str, Any]]:
    """Each category, or each tenth of a number. What the shares leave is empty or another value."""
    rows = task.examples.labelled(task.all_rows)
    if not len(rows):
        return []
    # Tenure and totals grow with the log, so the distant past would always look different.
    days = task.examples.days[rows]
    rows = rows[days > days.max() - 3 * task.plan.horizon]
    features, weights = task.examples.features.take(rows), task.examples.weights[rows]
    bins = []
    for column in learn_columns(features, task.plan):
        if column.name in SEASON:
            continue
        values = field(features, column.name)
        if column.categories:
            places = positions(values, column.categories)
            limits: list[dict[str, Any]] = [{"category": value} for value in column.categories]
        else:
            x = numbers(values)
            tenths = np.unique(np.nanquantile(x, np.arange(1, 10) / 10, method="lower"))
            edges = [-np.inf, *tenths.tolist(), np.inf]
            places = np.searchsorted(edges[1:], x)  # NaN sorts last
            limits = [{"above": edges[i], "up_to": edges[i + 1]} for i in range(len(edges) - 1)]
        shares = np.bincount(places, weights, len(limits)) / weights.sum()
        bins += [
            limit | {"feature": column.name, "share": shares[i]} for i, limit in enumerate(limits)
        ]
    return bins
