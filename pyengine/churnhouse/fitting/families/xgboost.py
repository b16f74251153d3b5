"""XGBoost on the SQL features, with its depth and rounds tuned on the validation fold."""

import math
from collections.abc import Iterator

import numpy as np

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.tabular import arrays, learn_encoding
from churnhouse.learn import boosting
from churnhouse.learn.boosting import Rows

FEWEST_ROUNDS = 80
"""A validation period with another base rate can stop tuning at once."""


def fits(task: Task) -> Iterator[Fit]:
    tuning = task.tuning_fold
    encoding = learn_encoding(task, tuning.train, for_trees=True)
    known, unseen = (
        Rows(*arrays(task, encoding, rows)) for rows in (tuning.train, tuning.held_out)
    )
    trials = boosting.tune(known, unseen)
    depth = min(trials, key=lambda depth: trials[depth])
    rounds = max(trials[depth][1], FEWEST_ROUNDS)

    def train(rows: np.ndarray, _: Fold | None) -> Artifact:
        encoding = learn_encoding(task, rows, for_trees=True)
        data = Rows(*arrays(task, encoding, rows))
        booster = boosting.boost(
            data, depth, math.ceil(rounds * (len(data.x) / len(known.x)) ** 0.25)
        )
        return Artifact(boosting.export(booster, data.rate), encoding)

    yield backtest_and_train("xgboost", task, train, {"depth": depth, "rounds": rounds})
