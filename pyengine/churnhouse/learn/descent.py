"""Mini-batch training with Adam, for any JAX model."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

BATCH = 128
STEPS_PER_ROUND = 40
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.1
AVERAGING = 0.99
"""The decay of the running average of the weights, which predicts better than the latest ones."""

Loss = Callable[[Any, Any, Any], jax.Array]
"""Takes the parameters, a batch of the data, and any further constants."""

_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0), optax.adamw(LEARNING_RATE, weight_decay=WEIGHT_DECAY)
)
_AVERAGE = optax.ema(AVERAGING)


def descend(
    loss: Loss, params: Any, data: Any, constants: Any, rows: np.ndarray, seed: int
) -> Iterator[Any]:
    """Train on `rows` of `data` without end, and yield the averaged parameters after each round.

    `data` is a tree of arrays with one row for each example. Rounds are short and of one size,
    so that every fit of a shape shares one compiled loop and control soon returns to Python.
    """
    rng = np.random.default_rng(seed)
    size = STEPS_PER_ROUND * BATCH
    state = _start(params)
    queue = np.empty(0, np.int32)
    while True:
        while len(queue) < size:
            queue = np.concatenate([queue, rng.permutation(rows).astype(np.int32)])
        batches, queue = queue[:size].reshape(-1, BATCH), queue[size:]
        state, averaged = _round(loss, params, state, data, constants, batches)
        yield averaged


@jax.jit
def _start(params: Any) -> tuple[Any, ...]:
    flat = ravel_pytree(params)[0]
    return flat, _OPTIMISER.init(flat), _AVERAGE.init(flat)


@functools.partial(jax.jit, static_argnums=0)
def _round(
    loss: Loss, template: Any, state: tuple[Any, ...], data: Any, constants: Any, batches: Any
) -> tuple[Any, Any]:
    # As one vector, all the weights are updated by one kernel.
    unflatten = ravel_pytree(template)[1]

    def step(carried: tuple[Any, Any], rows: jax.Array) -> tuple[Any, None]:
        (flat, moments, average), _ = carried
        batch = jax.tree.map(lambda values: values[rows], data)
        gradient = ravel_pytree(jax.grad(loss)(unflatten(flat), batch, constants))[0]
        update, moments = _OPTIMISER.update(gradient, moments, flat)
        averaged, average = _AVERAGE.update(flat + update, average)
        return ((flat + update, moments, average), averaged), None

    (state, averaged), _ = jax.lax.scan(step, (state, state[0]), batches)
    return state, unflatten(averaged)
