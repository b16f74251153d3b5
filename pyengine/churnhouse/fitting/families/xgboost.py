"""XGBoost on the SQL features, at three depths, each with its rounds tuned.

Their mean does better than the one depth that a validation fold happens to favour.
"""

import math
from collections.abc import Iterator

import numpy as np

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.tabular import arrays, learn_tree_encoding
from churnhouse.learn import boosting
from churnhouse.learn.boosting import Rows
from churnhouse.learn.threads import in_threads

FEWEST_ROUNDS = 80
"""A validation period with another base rate can stop tuning at once."""


def fits(task: Task) -> Iterator[Fit]:
    tuning = task.tuning_fold
    encoding = learn_tree_encoding(task, tuning.train)
    known, unseen = (
        Rows(*arrays(task, encoding, rows)) for rows in (tuning.train, tuning.held_out)
    )
    rounds = {
        depth: max(best, FEWEST_ROUNDS) for depth, best in boosting.tune(known, unseen).items()
    }

    def train(rows: np.ndarray, _: Fold | None) -> Artifact:
        encoding = learn_tree_encoding(task, rows)
        data = Rows(*arrays(task, encoding, rows))
        growth = (len(data.x) / len(known.x)) ** 0.25
        boosters = in_threads(
            lambda depth: boosting.boost(data, depth, math.ceil(rounds[depth] * growth)), rounds
        )
        return Artifact(boosting.export(boosters, data.rate), encoding)

    yield backtest_and_train("xgboost", task, train, {"rounds_by_depth": rounds})
