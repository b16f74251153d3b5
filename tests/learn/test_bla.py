import jax
import numpy as np
import pytest
from scipy.special import expit

from churnhouse.learn import bla, bla_training
from churnhouse.learn.export import to_onnx
from churnhouse_udfs.sessions import Session


def network(seed, rows=9, steps=4):
    rng = np.random.default_rng(seed)
    inputs = {
        "activity": rng.normal(size=(rows, steps, 21)),
        "status": rng.integers(2, size=(rows, steps)),
        "dynamic": rng.normal(size=(rows, steps, 5)),
        "static": rng.normal(size=(rows, 3)),
    }
    inputs = {name: values.astype(np.float32) for name, values in inputs.items()}
    params = jax.tree.map(
        lambda a: a + rng.normal(0, 0.2, a.shape).astype(np.float32), bla.initialise(inputs, seed)
    )
    return params, inputs


def equation_6(layer, h, c, x, y):
    joined = np.concatenate([h, x, [y]])
    (w_f, w_i, w_o, w_c), (b_f, b_i, b_o, b_c) = np.split(layer[0], 4), np.split(layer[1][:, 0], 4)
    f, i, o = expit(w_f @ joined + b_f), expit(w_i @ joined + b_i), expit(w_o @ joined + b_o)
    c = f * c + i * np.tanh(w_c @ joined + b_c)
    return o * np.tanh(c), c


def one_customer(params, activity, status, dynamic, static):
    """The paper's network, a step at a time, with 7 days of 3 measures in each snapshot."""

    def dense(layers, x):
        for weights, biases in layers:
            x = np.maximum(weights @ x + biases[:, 0], 0)
        return x

    days = activity.reshape(-1, 3)
    kernels, offsets = params["summary"][0]
    first, second = (np.zeros(30), np.zeros(30)), (np.zeros(15), np.zeros(15))
    for t in range(len(status)):
        x = np.einsum("smn,mn->s", kernels.reshape(14, 7, 3), days[7 * t : 7 * t + 7])
        first = equation_6(params["cells"][0], *first, x + offsets[:, 0], status[t])
        second = equation_6(params["cells"][1], *second, first[0], status[t])
        paths = [second[0], dense(params["dynamic"], dynamic[t]), dense(params["static"], static)]
        weights, bias = params["output"][0]
        yield expit(weights @ dense(params["fusion"], np.concatenate(paths)) + bias[:, 0])[0]


def by_hand(params, inputs):
    return np.array(
        [list(one_customer(params, *row)) for row in zip(*inputs.values(), strict=True)]
    )


def test_guided_cell_is_equation_6():
    params, _ = network(0)
    rng = np.random.default_rng(1)
    h, c, x = rng.normal(size=30), rng.normal(size=30), rng.normal(size=14)
    layer = params["cells"][0]
    for status in (0.0, 1.0):
        ours = bla.guided_cell(layer, h[:, None], c[:, None], x[:, None], np.array([[status]]))
        assert np.allclose(np.squeeze(ours), equation_6(layer, h, c, x, status), atol=1e-5)


@pytest.mark.parametrize("k", [0.0, 0.5, 1.0])
def test_loss_is_equation_8(k):
    params, inputs = network(2)
    rng = np.random.default_rng(3)
    y, mask = rng.integers(2, size=(2, 9, 4)).astype(np.float32)
    p = by_hand(params, inputs)
    expected = -sum(
        k ** (4 - t) * mask[i, t - 1] * np.log(p[i, t - 1] if y[i, t - 1] else 1 - p[i, t - 1])
        for t in range(1, 5)
        for i in range(9)
    )
    ours = bla.loss(params, inputs, y, mask * bla.decay_weights(k, 4))
    assert ours == pytest.approx(expected / 9, abs=1e-5)


def test_an_output_sees_no_later_snapshot():
    params, inputs = network(4)
    changed = {name: values.copy() for name, values in inputs.items()}
    for name in ("activity", "status", "dynamic"):
        changed[name][:, 2:] += 1
    before, after = bla.logits(params, inputs), bla.logits(params, changed)
    assert np.array_equal(before[:2], after[:2])
    assert not np.allclose(before[2:], after[2:])


@pytest.mark.parametrize(("rows", "steps"), [(1, 1), (7, 6), (1300, 24)])
def test_onnx_equals_jax(rows, steps):
    params, inputs = network(5, rows, steps)
    session = Session(bla_training.export([params], inputs))
    scores = session.run(inputs | {"dynamic": inputs["dynamic"][:, -1]})
    assert np.abs(scores - bla.probability(params, inputs)).max() < 1e-5


def test_export_refuses_what_it_cannot_translate():
    with pytest.raises(NotImplementedError, match="cos"):
        to_onnx(lambda inputs: jax.numpy.cos(inputs["x"]), {"x": np.zeros(1)})


def test_training_finds_a_signal_in_an_early_snapshot_and_repeats_itself():
    _, inputs = network(6, rows=3000)
    labels = np.tile(inputs["activity"][:, :1, 0] > 0, 4).astype(np.float32)
    data = bla_training.Sequences(inputs, labels, np.ones_like(labels))
    rows, validation = np.arange(2500), np.arange(2500, 3000)
    trial = bla_training.try_decay(data, rows, validation, 0.3, seed=0)
    assert trial.loss < 0.2
    again = bla_training.train(data, rows, 0.3, trial.rounds, seed=0)
    assert jax.tree.all(jax.tree.map(np.array_equal, trial.params, again))


@pytest.mark.parametrize("steps", [1, 4])
def test_the_gradient_graph_equals_finite_differences(steps):
    (first, inputs), (second, _) = network(0, steps=steps), network(1, steps=steps)
    last = inputs | {"dynamic": inputs["dynamic"][:, -1]}
    found = Session(bla_training.export_gradient([first, second], inputs)).run(last)

    shapes = {name: last[name].shape[1:] for name in sorted(last)}
    ends = np.cumsum([np.prod(shape) for shape in shapes.values()])

    def score(numbers):
        parts = zip(shapes.items(), np.split(numbers, ends[:-1]), strict=True)
        own = {name: part.reshape(shape) for (name, shape), part in parts}
        own["dynamic"] = np.tile(own["dynamic"], (steps, 1))
        return np.mean([list(one_customer(params, **own))[-1] for params in (first, second)])

    for row in range(2):
        numbers = np.concatenate([last[name][row].ravel() for name in shapes]).astype(float)
        nudges = 1e-5 * np.eye(len(numbers))
        expected = [(score(numbers + nudge) - score(numbers - nudge)) / 2e-5 for nudge in nudges]
        assert np.abs(expected).max() > 1e-3
        assert np.allclose(found[row], expected, atol=1e-6, rtol=1e-3)
