"""XGBoost on the SQL features, at three depths, each with its rounds tuned.

Their mean does better than the one depth that a validation fold happens to favour.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from churnhouse.fitting import devices
from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.tabular import arrays, learn_tree_encoding
from churnhouse.learn import boosting
from churnhouse.learn.boosting import Rows
from churnhouse_udfs.encoding import Cell

FEWEST_ROUNDS = 80
"""A validation period with another base rate can stop tuning at once."""


def fits(task: Task) -> Iterator[Fit]:
    tuning, device = task.tuning_fold, devices.for_xgboost(task.plan.device)
    tuning_encoding = learn_tree_encoding(task, tuning.train)
    known, unseen = (
        Rows(*arrays(task, tuning_encoding, rows)) for rows in (tuning.train, tuning.held_out)
    )
    tuned = boosting.tune(known, unseen, device)
    rounds = {depth: max(own.best_iteration + 1, FEWEST_ROUNDS) for depth, own in tuned.items()}
    is_long_enough = all(own.num_boosted_rounds() >= rounds[depth] for depth, own in tuned.items())

    gains = []

    def train(rows: np.ndarray, fold: Fold | None) -> Artifact:
        if fold is tuning and is_long_enough:
            shortened = [own[: rounds[depth]] for depth, own in tuned.items()]
            return Artifact(boosting.export(shortened, known.rate), tuning_encoding)
        encoding = learn_tree_encoding(task, rows)
        data = Rows(*arrays(task, encoding, rows))
        growth = (len(data.x) / len(known.x)) ** 0.25
        longer = {depth: math.ceil(count * growth) for depth, count in rounds.items()}
        boosters = boosting.boost(data, longer, device)
        gains.append(boosting.gain_shares(boosters))
        return Artifact(boosting.export(boosters, data.rate), encoding)

    fit = backtest_and_train("xgboost", task, train, {"rounds_by_depth": rounds})
    yield replace(fit, lists={"drivers": _drivers(fit.artifact.encoding.cells()["raw"], gains[-1])})


def _drivers(cells: list[Cell], shares: np.ndarray) -> list[dict[str, Any]]:
    """A feature's categories count together."""
    totals: defaultdict[tuple[str, str, int], float] = defaultdict(float)
    for cell, share in zip(cells, shares.tolist(), strict=True):
        totals["features" if cell.path == "raw" else cell.path, cell.feature, cell.lag] += share
    return [
        {"method": "gain", "path": path, "feature": feature, "lag": lag, "importance": share}
        for (path, feature, lag), share in totals.items()
        if share or (path == "features" and feature)
    ]
