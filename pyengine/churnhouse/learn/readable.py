"""The readable CNN and the autoencoders, from Vidora's "Can Neural Networks Provide Insight into
User Churn?". Both read a grid of activity, [B, days, measures]."""

import itertools
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from churnhouse.learn.descent import descend

STARTS, UNITS, ROUNDS = 10, 3, 50
PULL = 10.0
"""A ridge penalty worth this many examples."""


@dataclass(frozen=True)
class Filters:
    """One CNN for each start. Its log odds are bias − time · grid · measure."""

    time: np.ndarray
    """[starts, days]"""
    measure: np.ndarray
    """[starts, measures]"""
    bias: np.ndarray

    def log_odds(self, grids: Any) -> Any:
        """The mean over the starts, which is one product with the flattened grid."""
        weights = np.einsum("sd,sm->dm", self.time, self.measure) / len(self.time)
        return self.bias.mean() - grids.reshape(grids.shape[0], -1) @ weights.ravel()

    def aligned(self) -> "Filters":
        """The same networks. Two filters share a sign and a scale: here each time filter has
        length 1 and agrees with the others, and their mean is mostly positive."""
        signs = np.where(self.time @ self.time[0] < 0, -1, 1)
        signs *= -1 if (signs @ self.time).sum() < 0 else 1
        scales = (signs * np.linalg.norm(self.time, axis=1).clip(1e-12))[:, None]
        return Filters(self.time / scales, self.measure * scales, self.bias)

    def measure_effects(self, grids: np.ndarray) -> np.ndarray:
        """[starts, measures]: the fall in log odds for a standard deviation of each measure, so
        that a rare measure and a common one can be compared."""
        return self.measure * (self.time @ grids).std(axis=0)


def train_cnn(grids: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Filters:
    rng, (_, days, measures) = np.random.default_rng(0), grids.shape
    rate, centre = np.average(labels, weights=weights).clip(1e-4, 1 - 1e-4), grids.mean(axis=0)
    params = (
        rng.normal(0, 0.3 / np.sqrt(days), (STARTS, days)).astype(np.float32),
        rng.normal(0, 0.3, (STARTS, measures)).astype(np.float32),
        np.full(STARTS, np.log(rate / (1 - rate)), np.float32),
    )
    data = (grids - centre, labels.astype(np.float32), weights.astype(np.float32))
    time, measure, bias = _train(_cnn_loss, params, data, PULL / len(grids))
    return Filters(time, measure, bias + np.einsum("sd,dm,sm->s", time, centre, measure)).aligned()


def patterns(grids: np.ndarray) -> np.ndarray:
    """The input that most activates each hidden unit of an autoencoder, [units, days, measures].

    Among inputs of one size that is the unit's own weights, here at the size that the unit
    usually meets. The weights are tied and not negative, so each reads as a pattern of activity.
    """
    x = grids.reshape(len(grids), -1).clip(0)
    start = np.random.default_rng(0).uniform(0, 1 / np.sqrt(x.shape[1]), (UNITS, x.shape[1]))
    units = np.abs(_train(_autoencoder_loss, start.astype(np.float32), x, 0.0)) * x.any(axis=0)
    units /= np.linalg.norm(units, axis=1, keepdims=True).clip(1e-12)
    strengths = (x @ units.T).mean(axis=0)
    return (units * strengths[:, None])[np.argsort(-strengths)].reshape(UNITS, *grids.shape[1:])


def _train(loss: Any, params: Any, data: Any, pull: float) -> Any:
    rows = np.arange(len(jax.tree.leaves(data)[0]))
    rounds = descend(loss, params, jax.device_put(data), pull, rows, seed=0)
    return jax.tree.map(np.asarray, next(itertools.islice(rounds, ROUNDS - 1, None)))


def _cnn_loss(params: Any, batch: Any, pull: Any) -> jax.Array:
    (time, measure, bias), (grids, labels, weights) = params, batch
    kernels = jnp.einsum("sd,sm->dms", time, measure).reshape(-1, STARTS)
    logits = bias - grids.reshape(len(grids), -1) @ kernels
    errors = optax.sigmoid_binary_cross_entropy(logits, labels[:, None])
    penalty = pull * (jnp.sum(time**2) + jnp.sum(measure**2))
    return (jnp.sum(weights @ errors) / len(labels) + penalty) / STARTS


def _autoencoder_loss(units: Any, x: Any, _: Any) -> jax.Array:
    # Each cell is rebuilt from the others alone, or units would memorise single noisy days.
    units = jnp.abs(units)
    rebuilt = jax.nn.relu(x @ units.T) @ units - x * jnp.sum(units**2, axis=0)
    return jnp.sum((rebuilt - x) ** 2) / len(x)
