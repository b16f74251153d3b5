"""The BLA network and its loss: section III of "A Blended Deep Learning Approach for Predicting
User Intended Actions". Training and the exported graph both run these functions.

Inputs, for B customers and C snapshots, oldest first:

    activity  [B, C, days in a snapshot × measures]
    status    [B, C]     1 where the customer had lapsed, as known at that snapshot
    dynamic   [B, D, F]  the last D snapshots: C when training, 1 when scoring
    static    [B, S]

Inside, the batch is the innermost axis, so that each gate of a cell is one contiguous block.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

Layer = tuple[Any, Any]
"""Weights [outputs, inputs] and biases [outputs, 1]."""
Params = dict[str, list[Layer]]
Inputs = Mapping[str, Any]

KERNELS = 14
WIDE, NARROW = 30, 15


@dataclass(frozen=True)
class Design:
    """Which parts the network has. The paper's variants and baselines switch some off."""

    silenced: tuple[str, ...] = ()
    """Inputs that it reads as zeros."""
    is_recurrent: bool = True
    """If not, a second convolution takes the place of the LSTMs, and there is one output."""


WHOLE = Design()


def initialise(inputs: Inputs, seed: int, design: Design = WHOLE) -> Params:
    """Glorot-uniform weights that fit the shapes of `inputs`."""
    rng = np.random.default_rng(seed)

    def layer(n_in: int, n_out: int) -> Layer:
        limit = np.sqrt(6 / (n_in + n_out))
        weights = rng.uniform(-limit, limit, (n_out, n_in)).astype(np.float32)
        return weights, np.zeros((n_out, 1), np.float32)

    def cell(n_in: int, units: int) -> Layer:
        weights, biases = layer(units + n_in + 1, 4 * units)
        biases[:units] = 1  # start by remembering
        return weights, biases

    def path(n_in: int) -> list[Layer]:
        return [layer(n_in, WIDE), layer(WIDE, NARROW)]

    steps = inputs["activity"].shape[1]
    return {
        "summary": [layer(inputs["activity"].shape[-1], KERNELS)],
        "cells": [cell(KERNELS, WIDE), cell(WIDE, NARROW)]
        if design.is_recurrent
        else [layer(KERNELS, KERNELS // 2), *path(steps * (KERNELS // 2))],
        "dynamic": path(inputs["dynamic"].shape[-1]),
        "static": path(inputs["static"].shape[-1]),
        "fusion": path(3 * NARROW),
        "output": [layer(NARROW, 1)],
    }


def guided_cell(layer: Layer, h: Array, c: Array, x: Array, status: Array) -> tuple[Array, Array]:
    """One step of equation 6: an LSTM that also reads the previous status, [1, B]."""
    # With a row of ones, the one product adds the biases too.
    gates = jnp.concatenate(layer, 1) @ jnp.concatenate([h, x, status, jnp.ones_like(status)])
    forget, write, show, candidate = jnp.split(gates, 4)
    c = jax.nn.sigmoid(forget) * c + jax.nn.sigmoid(write) * jnp.tanh(candidate)
    return jax.nn.sigmoid(show) * jnp.tanh(c), c


def logits(params: Params, inputs: Inputs, design: Design = WHOLE) -> Array:
    """The log odds of churn at each of the last D snapshots, [D, B]."""
    inputs = {name: 0.0 * x if name in design.silenced else x for name, x in inputs.items()}
    # A convolution whose stride is its width, one snapshot, is a single matrix product.
    weights, biases = params["summary"][0]
    summaries = (inputs["activity"] @ weights.T).transpose(1, 2, 0) + biases
    outputs = inputs["dynamic"].shape[1]
    if design.is_recurrent:
        activity = _guided_lstms(params["cells"], summaries, inputs["status"])
        activity = jax.lax.slice_in_dim(activity, -outputs, None)
    else:
        second = _dense(params["cells"][:1], jax.nn.relu(summaries).transpose(1, 0, 2))
        last = _dense(params["cells"][1:], second.reshape(-1, 1, second.shape[-1]))
        activity = jnp.broadcast_to(last.transpose(1, 0, 2), (outputs, NARROW, last.shape[-1]))
    dynamic = _dense(params["dynamic"], inputs["dynamic"].transpose(2, 1, 0))
    static = _dense(params["static"], inputs["static"].T[:, None])
    joined = jnp.concatenate(
        [activity.transpose(1, 0, 2), dynamic, jnp.broadcast_to(static, dynamic.shape)]
    )
    return _affine(params["output"][0], _dense(params["fusion"], joined)).squeeze(0)


def probability(params: Params, inputs: Inputs, design: Design = WHOLE) -> Array:
    """The prediction, [B]: only the last snapshot's output counts."""
    return jax.nn.sigmoid(jax.lax.index_in_dim(logits(params, inputs, design), -1, keepdims=False))


def decay_weights(decay: float, snapshots: int) -> np.ndarray:
    """k^(C−t) for t = 1 … C. With k = 0 only the last snapshot has weight."""
    return (float(decay) ** np.arange(snapshots - 1, -1, -1)).astype(np.float32)


def loss(
    params: Params, inputs: Inputs, labels: Array, weights: Array, design: Design = WHOLE
) -> Array:
    """Equation 8. `labels` is [B, D]; so is `weights`, the mask times the decay."""
    errors = optax.sigmoid_binary_cross_entropy(logits(params, inputs, design).T, labels)
    return jnp.sum(weights * errors) / len(labels)


def _guided_lstms(cells: list[Layer], summaries: Array, status: Array) -> Array:
    def step(states: list[tuple[Array, Array]], now: tuple[Array, Array]) -> tuple[Any, Array]:
        x, lapsed = now
        following = []
        for layer, (h, c) in zip(cells, states, strict=True):
            x, c = guided_cell(layer, h, c, x, lapsed)
            following.append((x, c))
        return following, x

    batch = status.shape[0]
    start = [(jnp.zeros((units, batch)),) * 2 for units in (WIDE, NARROW)]
    return jax.lax.scan(step, start, (summaries, status.T[:, None]))[1]


def _affine(layer: Layer, x: Array) -> Array:
    """[inputs, D, B] to [outputs, D, B], with the same weights at every snapshot."""
    weights, biases = layer
    return (weights @ x.reshape(len(x), -1) + biases).reshape(len(biases), *x.shape[1:])


def _dense(layers: list[Layer], x: Array) -> Array:
    for layer in layers:
        x = jax.nn.relu(_affine(layer, x))
    return x
