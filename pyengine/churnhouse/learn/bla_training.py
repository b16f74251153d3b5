"""Trains the BLA network: early stopping, and the choice of the decay k."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from churnhouse.learn import bla
from churnhouse.learn.descent import Loss, descend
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
    design: bla.Design = bla.WHOLE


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
    return np.concatenate([_predict(data.design, params, data.inputs, chunk) for chunk in padded])[
        : len(rows)
    ]


def export(ensemble: list[bla.Params], inputs: bla.Inputs, design: bla.Design = bla.WHOLE) -> bytes:
    """The graph of the members' mean. Its `dynamic` input is the last snapshot's alone, [B, F]."""
    return to_onnx(functools.partial(_mean, ensemble, design), _last_step(inputs))


def export_gradient(ensemble: list[bla.Params], inputs: bla.Inputs) -> bytes:
    """The gradient of that graph: [B, every number of every input, in the order of their names]."""

    def gradient(x: dict[str, Any]) -> Any:
        scores, pull_back = jax.vjp(functools.partial(_mean, ensemble, bla.WHOLE), x)
        (parts,) = pull_back(jnp.ones_like(scores))
        return jnp.concatenate([part.reshape(part.shape[0], -1) for part in parts.values()], axis=1)

    return to_onnx(gradient, _last_step(inputs))


def _mean(ensemble: list[bla.Params], design: bla.Design, x: dict[str, Any]) -> Any:
    x = x | {"dynamic": jax.lax.expand_dims(x["dynamic"], [1])}
    return sum(bla.probability(params, x, design) for params in ensemble) / len(ensemble)


def _last_step(inputs: bla.Inputs) -> bla.Inputs:
    return {**inputs, "dynamic": inputs["dynamic"][:1, -1]}


def _rounds(data: Sequences, rows: np.ndarray, decay: float, seed: int) -> Iterator[bla.Params]:
    decays = bla.decay_weights(decay, data.labels.shape[1])
    totals = np.asarray(data.weights)[rows] @ decays
    rows = rows[totals > 0]
    params = bla.initialise(data.inputs, seed, data.design)
    # Starting at the base rate spares the first rounds from learning it.
    rate = np.average(
        np.asarray(data.labels)[rows], weights=np.asarray(data.weights)[rows] * decays
    )
    params["output"][0][1][:] = np.log((rate + 1e-4) / (1 - rate + 1e-4))
    batch = (data.inputs, data.labels, data.weights)
    return descend(
        _loss(data.design), params, batch, decays / totals[totals > 0].mean(), rows, seed
    )


@functools.cache  # the same function each time, so that it is compiled once
def _loss(design: bla.Design) -> Loss:
    def loss(params: bla.Params, batch: Any, decays: jax.Array) -> jax.Array:
        inputs, labels, weights = batch
        return bla.loss(params, inputs, labels, weights * decays, design)

    return loss


@functools.partial(jax.jit, static_argnums=0)
def _predict(design: bla.Design, params: bla.Params, inputs: bla.Inputs, rows: Any) -> jax.Array:
    chosen = {name: values[rows] for name, values in inputs.items()}
    return bla.probability(params, chosen | {"dynamic": chosen["dynamic"][:, -1:]}, design)
