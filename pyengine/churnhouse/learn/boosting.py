"""Gradient-boosted trees, by XGBoost."""

import json
from dataclasses import dataclass

import numpy as np
import xgboost
from scipy.special import logit

from churnhouse.learn.export_trees import PlainTree, probability_graph

DEPTHS = (2, 4, 6)
MOST_ROUNDS, PATIENCE = 600, 40
SETTINGS = {
    "objective": "binary:logistic",
    "learning_rate": 0.05,
    "subsample": 0.7,
    "colsample_bynode": 0.3,
    "min_child_weight": 10,
    "reg_lambda": 20,
    "max_bin": 64,
    "seed": 0,
}


@dataclass(frozen=True)
class Rows:
    x: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def matrix(self) -> xgboost.DMatrix:
        return xgboost.DMatrix(self.x, self.labels, weight=self.weights / self.weights.mean())

    @property
    def rate(self) -> float:
        return float(np.average(self.labels, weights=self.weights))


def tune(train: Rows, validation: Rows) -> dict[int, tuple[float, int]]:
    """For each depth, the lowest validation loss and the number of rounds that reached it."""
    data, watched = train.matrix(), [(validation.matrix(), "validation")]
    results = {}
    for depth in DEPTHS:
        booster = xgboost.train(
            SETTINGS | {"max_depth": depth, "base_score": train.rate},
            data,
            MOST_ROUNDS,
            evals=watched,
            early_stopping_rounds=PATIENCE,
            verbose_eval=False,
        )
        results[depth] = booster.best_score, booster.best_iteration + 1
    return results


def boost(rows: Rows, depth: int, rounds: int) -> xgboost.Booster:
    settings = SETTINGS | {"max_depth": depth, "base_score": rows.rate}
    return xgboost.train(settings, rows.matrix(), rounds)


def export(booster: xgboost.Booster, rate: float) -> bytes:
    """`rate` is the base rate that it was boosted from."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = []
    for tree in model["trees"]:
        numbers = np.array(tree["split_conditions"], np.float32)  # a leaf's value, or a threshold
        trees.append(
            PlainTree.of_scalars(
                numbers,
                feature=np.array(tree["split_indices"]),
                threshold=np.nextafter(numbers, np.float32(-np.inf)),  # XGBoost tests with <
                is_missing_left=np.array(tree["default_left"]),
                left=np.array(tree["left_children"]),
                right=np.array(tree["right_children"]),
            )
        )
    return probability_graph(trees, booster.num_features(), logit(rate))
