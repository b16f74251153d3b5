"""Ridge logistic regression on the standardised features."""

from collections.abc import Iterator

import jax
import numpy as np
from scipy.special import expit

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.tabular import arrays, learn_encoding
from churnhouse.learn.export import to_onnx
from churnhouse.learn.logistic import fit_logistic
from churnhouse.learn.scoring_rules import log_loss

PENALTIES = (3.0, 30.0, 300.0)


def fits(task: Task) -> Iterator[Fit]:
    tuning = task.tuning_fold
    encoding = learn_encoding(task, tuning.train)
    known = arrays(task, encoding, tuning.train)
    x, labels, weights = arrays(task, encoding, tuning.held_out)

    def validation_loss(penalty: float) -> float:
        slopes, bias = _coefficients(*known, penalty)
        return log_loss(labels, expit(x @ slopes + bias), weights)

    penalty = min(PENALTIES, key=validation_loss)

    def train(rows: np.ndarray, _: Fold | None) -> Artifact:
        encoding = learn_encoding(task, rows)
        x, labels, weights = arrays(task, encoding, rows)
        slopes, bias = _coefficients(x, labels, weights, penalty)
        return Artifact(
            to_onnx(lambda z: jax.nn.sigmoid(z["raw"] @ slopes + bias), {"raw": x}), encoding
        )

    yield backtest_and_train("logistic", task, train, {"penalty": penalty})


def _coefficients(
    x: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    pull = np.append(np.full(x.shape[1], penalty), 1e-3)
    beta = fit_logistic(np.column_stack([x, np.ones(len(x))]), labels, weights, 0 * pull, pull)
    return beta[:-1], float(beta[-1])
