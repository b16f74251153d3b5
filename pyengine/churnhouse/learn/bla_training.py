"""Trains the BLA network: early stopping, and the choice of the decay k."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from churnhouse.learn import bla
from churnhouse.learn.descent import descend
from churnhouse.learn.export import to_onnx
from churnhouse.learn.scoring_rules import log_loss

DECAYS = (0.0, 0.3, 0.7)
PATIENCE, MOST_ROUNDS = 12, 250
_CHUNK = 1024


@dataclass(frozen=True)
class Sequences:
    """N examples of C snapshots, on the device that trains."""

    inputs: dict[str, Any]
    labels: Any
    """[N, C]"""
    weights: Any
    """[N, C]: the example's weight, or 0 where the step is masked."""


@dataclass(frozen=True)
class Trial:
    """How training with one decay went."""

    decay: float
    rounds: int
    loss: float
    params: bla.Params


def train(data: Sequences, rows: np.ndarray, decay: float, rounds: int, seed: int) -> bla.Params:
    return next(itertools.islice(_rounds(data, rows, decay, seed), rounds - 1, None))


def try_decay(
    data: Sequences, rows: np.ndarray, validation: np.ndarray, decay: float, seed: int
) -> Trial:
    """Train until the loss of the last output on the `validation` rows stops falling."""
    labels, weights = (np.asarray(a)[validation, -1] for a in (data.labels, data.weights))
    best = None
    for done, params in enumerate(_rounds(data, rows, decay, seed), start=1):
        loss = log_loss(labels, predict(params, data, validation), weights)
        if best is None or loss < best.loss:
            best = Trial(decay, done, loss, params)
        if done >= min(best.rounds + PATIENCE, MOST_ROUNDS):
            break
    assert best is not None
    return best


def predict(params: bla.Params, data: Sequences, rows: np.ndarray) -> np.ndarray:
    padded = np.resize(rows, (-(-len(rows) // _CHUNK), _CHUNK))  # one shape compiles once
    return np.concatenate([_predict(params, data.inputs, chunk) for chunk in padded])[: len(rows)]


def export(params: bla.Params, inputs: bla.Inputs) -> bytes:
    """The scoring graph. Its `dynamic` input is the last snapshot's alone, [B, F]."""
    return to_onnx(
        lambda x: bla.probability(params, x | {"dynamic": jax.lax.expand_dims(x["dynamic"], [1])}),
        {name: values[:1, -1] if name == "dynamic" else values for name, values in inputs.items()},
    )


def _rounds(data: Sequences, rows: np.ndarray, decay: float, seed: int) -> Iterator[bla.Params]:
    decays = bla.decay_weights(decay, data.labels.shape[1])
    totals = np.asarray(data.weights)[rows] @ decays
    rows = rows[totals > 0]
    params = bla.initialise(data.inputs, seed)
    # Starting at the base rate spares the first rounds from learning it.
    rate = np.average(
        np.asarray(data.labels)[rows], weights=np.asarray(data.weights)[rows] * decays
    )
    params["output"][0][1][:] = np.log((rate + 1e-4) / (1 - rate + 1e-4))
    batch = (data.inputs, data.labels, data.weights)
    return descend(_loss, params, batch, decays / totals[totals > 0].mean(), rows, seed)


def _loss(params: bla.Params, batch: Any, decays: jax.Array) -> jax.Array:
    inputs, labels, weights = batch
    return bla.loss(params, inputs, labels, weights * decays)


@jax.jit
def _predict(params: bla.Params, inputs: bla.Inputs, rows: jax.Array) -> jax.Array:
    chosen = {name: values[rows] for name, values in inputs.items()}
    return bla.probability(params, chosen | {"dynamic": chosen["dynamic"][:, -1:]})
