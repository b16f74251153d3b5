"""Gradient-boosted trees, by XGBoost."""

import json
from dataclasses import dataclass

import numpy as np
import xgboost
from scipy.special import logit

from churnhouse.learn.export_trees import PlainTree, probability_graph
from churnhouse.learn.threads import in_threads

DEPTHS = (2, 4, 6)
MOST_ROUNDS, PATIENCE = 600, 40
SETTINGS = {
    "objective": "binary:logistic",
    "learning_rate": 0.05,
    "subsample": 0.7,
    "colsample_bynode": 0.3,
    "min_child_weight": 10,
    "reg_lambda": 20,
    "max_bin": 128,
    "seed": 0,
    # Its own threads spin while they wait, which on a busy machine is fifty times slower.
    "nthread": 1,
}


@dataclass(frozen=True)
class Rows:
    x: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def matrix(self) -> xgboost.DMatrix:
        return xgboost.DMatrix(
            self.x, self.labels, weight=self.weights / self.weights.mean(), nthread=1
        )

    @property
    def rate(self) -> float:
        return float(np.average(self.labels, weights=self.weights))


def tune(train: Rows, validation: Rows) -> dict[int, int]:
    """For each depth, the number of rounds with the lowest validation loss."""

    def best_rounds(depth: int) -> int:
        booster = xgboost.train(
            SETTINGS | {"max_depth": depth, "base_score": train.rate},
            train.matrix(),
            MOST_ROUNDS,
            evals=[(validation.matrix(), "validation")],
            early_stopping_rounds=PATIENCE,
            verbose_eval=False,
        )
        return booster.best_iteration + 1

    return dict(zip(DEPTHS, in_threads(best_rounds, DEPTHS), strict=True))


def boost(rows: Rows, depth: int, rounds: int) -> xgboost.Booster:
    settings = SETTINGS | {"max_depth": depth, "base_score": rows.rate}
    return xgboost.train(settings, rows.matrix(), rounds)


def gain_shares(boosters: list[xgboost.Booster]) -> np.ndarray:
    """Each column's share of the fall in training loss."""
    gains = np.zeros(boosters[0].num_features())
    for booster in boosters:
        for name, gain in booster.get_score(importance_type="total_gain").items():
            gains[int(name.removeprefix("f"))] += gain
    return gains / (gains.sum() or 1)


def export(boosters: list[xgboost.Booster], rate: float) -> bytes:
    """The mean of their log odds. `rate` is the base rate that they were boosted from."""
    models = [
        json.loads(b.save_raw("json"))["learner"]["gradient_booster"]["model"] for b in boosters
    ]
    trees = []
    for tree in (tree for model in models for tree in model["trees"]):
        numbers = np.array(tree["split_conditions"], np.float32)  # a leaf's value, or a threshold
        trees.append(
            PlainTree.of_scalars(
                numbers / len(boosters),
                feature=np.array(tree["split_indices"]),
                threshold=np.nextafter(numbers, np.float32(-np.inf)),  # XGBoost tests with <
                is_missing_left=np.array(tree["default_left"]),
                left=np.array(tree["left_children"]),
                right=np.array(tree["right_children"]),
            )
        )
    return probability_graph(trees, boosters[0].num_features(), logit(rate))
