"""Gradient-boosted trees, by XGBoost."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost
from scipy.special import logit

from churnhouse.learn.export_trees import PlainTree, probability_graph
from churnhouse.learn.threads import in_threads

DEPTHS = (2, 4, 6)
MOST_ROUNDS, PATIENCE = 600, 40
SETTINGS: dict[str, Any] = {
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

    def matrix(self, like: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
        """Finding the bins is slow, and is spared by those of `like`."""
        weights, bins = self.weights / self.weights.mean(), SETTINGS["max_bin"]
        return xgboost.QuantileDMatrix(
            self.x, self.labels, weight=weights, ref=like, max_bin=bins, nthread=1
        )

    @property
    def rate(self) -> float:
        return float(np.average(self.labels, weights=self.weights))


def tune(train: Rows, validation: Rows, device: str = "cpu") -> dict[int, xgboost.Booster]:
    """For each depth, a booster that went on until the validation loss had long stopped falling."""

    def stopping(own: xgboost.DMatrix) -> dict[str, Any]:
        evals = [(validation.matrix(own), "validation")]
        return {"evals": evals, "early_stopping_rounds": PATIENCE, "verbose_eval": False}

    return _boost(train, dict.fromkeys(DEPTHS, MOST_ROUNDS), device, stopping)


def boost(rows: Rows, rounds: dict[int, int], device: str = "cpu") -> list[xgboost.Booster]:
    """A booster for each depth in `rounds`."""
    return list(_boost(rows, rounds, device, lambda _: {}).values())


def _boost(
    rows: Rows,
    rounds: dict[int, int],
    device: str,
    options: Callable[[xgboost.DMatrix], dict[str, Any]],
) -> dict[int, xgboost.Booster]:
    binned = rows.matrix()

    def train(depth: int) -> xgboost.Booster:
        own = rows.matrix(binned)  # threads may not share one
        settings = SETTINGS | {"max_depth": depth, "base_score": rows.rate, "device": device}
        return xgboost.train(settings, own, rounds[depth], **options(own))

    return dict(zip(rounds, in_threads(train, rounds), strict=True))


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
