"""The BLA paper's scikit-learn baselines, with its settings. Each returns an ONNX graph."""

import warnings
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from churnhouse.learn.export import to_onnx
from churnhouse.learn.export_trees import PlainTree, probability_graph
from churnhouse.learn.logistic import fit_logistic


def log_odds_graph(log_odds: Callable[[Any], Any], x: np.ndarray) -> bytes:
    return to_onnx(lambda inputs: jax.nn.sigmoid(log_odds(inputs["raw"])), {"raw": x})


def dnn(x: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> bytes:
    # Its own early stopping watches accuracy, which says little when leavers are rare.
    network = MLPClassifier((100, 10), batch_size=min(128, len(x)), max_iter=5, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(x, labels, sample_weight=weights)
    *hidden, (last, bias) = zip(network.coefs_, network.intercepts_, strict=True)

    def log_odds(z: Any) -> Any:
        for matrix, biases in hidden:
            z = jax.nn.relu(z @ matrix + biases)
        return z @ last[:, 0] + bias[0]

    return log_odds_graph(log_odds, x)


def random_forest(x: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> bytes:
    forest = RandomForestClassifier(20, max_depth=30, n_jobs=-1, random_state=0)
    trees = [
        PlainTree.of_scalars(
            tree.value[:, 0, 1] / 20,
            feature=tree.feature,
            threshold=tree.threshold,
            is_missing_left=tree.missing_go_to_left,
            left=tree.children_left,
            right=tree.children_right,
        )
        for tree in (member.tree_ for member in forest.fit(x, labels, weights).estimators_)
    ]
    return probability_graph(trees, x.shape[1], None)


def naive_bayes(x: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> bytes:
    model = GaussianNB(var_smoothing=1e-3).fit(x, labels, weights)
    squared = (1 / model.var_[0] - 1 / model.var_[1]) / 2
    linear = model.theta_[1] / model.var_[1] - model.theta_[0] / model.var_[0]
    return _rescaled(lambda z: (z * z) @ squared + z @ linear, x, labels, weights)


def svm(x: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> bytes:
    (normal,) = LinearSVC(C=0.001, random_state=0).fit(x, labels, weights).coef_
    return _rescaled(lambda z: z @ normal, x, labels, weights)


def _rescaled(
    score: Callable[[Any], Any], x: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> bytes:
    """Platt's scaling: neither a margin nor naive Bayes's log odds is a usable probability."""
    centre, spread = score(x).mean(), score(x).std() + 1e-9
    columns = np.column_stack([(score(x) - centre) / spread, np.ones(len(x))])
    slope, bias = fit_logistic(columns, labels, weights, np.zeros(2), np.full(2, 1e-3))
    return log_odds_graph(lambda z: (score(z) - centre) * (slope / spread) + bias, x)
