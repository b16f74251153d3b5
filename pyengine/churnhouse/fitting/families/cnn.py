"""The readable CNN with its filters, and the autoencoders' patterns for leavers and stayers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.vocabulary import learn_sequence
from churnhouse.learn import readable
from churnhouse.learn.export import to_onnx
from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.rows import in_parts

MOST_ROWS = 25_000
Rows = list[dict[str, Any]]


def fits(task: Task) -> Iterator[Fit]:
    examples, lists = task.examples, {}

    def train(rows: np.ndarray, fold: Fold | None) -> Artifact:
        rows = examples.labelled(rows, MOST_ROWS)
        inputs, labels = examples.inputs.take(rows), examples.labels[rows]
        sequence = learn_sequence(inputs, task.plan)
        encoding = Encoding({}, sequence)
        grids = np.concatenate([sequence.pack(part)["activity"] for part in in_parts(inputs)])
        grids = grids.reshape(len(rows), -1, len(sequence.scales))
        weights = task.freshness(examples.days[rows])
        filters = readable.train_cnn(grids, labels, weights / weights.mean())
        if not fold:
            cells = encoding.cells()["activity"]
            features = [cell.feature for cell in cells[: grids.shape[2]]]
            lags = [cell.lag for cell in cells[:: grids.shape[2]]]
            lists["drivers"] = _drivers(filters, grids, features, lags)
            lists["patterns"] = _patterns(grids, labels, features, lags)
        graph = to_onnx(
            lambda x: jax.nn.sigmoid(filters.log_odds(x["activity"])), encoding.pack(inputs[:1])
        )
        return Artifact(graph, encoding)

    fit = backtest_and_train("cnn", task, train, {"starts": readable.STARTS})
    yield replace(fit, lists=lists)


def _drivers(
    filters: readable.Filters, grids: np.ndarray, features: list[str], lags: list[int]
) -> Rows:
    def row(method: str, feature: str, lag: int, starts: np.ndarray) -> dict[str, Any]:
        place = {"method": method, "path": "activity", "feature": feature, "lag": lag}
        return place | {"importance": float(starts.mean()), "spread": float(starts.std(ddof=1))}

    effects = filters.measure_effects(grids)
    return [row("time_filter", "all", lag, filters.time[:, i]) for i, lag in enumerate(lags)] + [
        row("measure_filter", features[i], 0, effects[:, i])
        for i in np.flatnonzero(grids.any(axis=(0, 1)))
    ]


def _patterns(grids: np.ndarray, labels: np.ndarray, features: list[str], lags: list[int]) -> Rows:
    """All six share one scale, so that the cohorts can be compared."""
    cohorts = {"churned": labels == 1, "retained": labels == 0}
    found = {name: readable.patterns(grids[own]) for name, own in cohorts.items() if own.any()}
    brightest, is_seen = (
        max(own.max() for own in found.values()) or 1,
        np.abs(grids).sum(axis=(0, 1)),
    )
    return [
        {"cohort": cohort, "unit": unit + 1, "feature": features[measure], "lag": lags[day]}
        | {"intensity": float(value / brightest)}
        for cohort, own in found.items()
        for (unit, day, measure), value in np.ndenumerate(own)
        if is_seen[measure]
    ]
