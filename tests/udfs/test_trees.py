"""The compiled trees against ONNX Runtime's, on random ones."""

import numpy as np
import onnxruntime as ort
import pytest

from churnhouse.learn.export_trees import PlainTree, probability_graph, survival_graph
from churnhouse_udfs.sessions import Session

WIDTH, TIMES = 5, 7
NUMBERS = [-np.inf, -1e30, -1, 0, 0.5, 2, 1e30, np.inf]


def random_tree(rng, outputs):
    feature, left = [-1], [-1]
    for _ in range(rng.choice([0, 1, 5, 60])):
        node = rng.choice(np.flatnonzero(np.array(feature) < 0))
        feature[node], left[node] = rng.integers(WIDTH), len(feature)
        feature, left = [*feature, -1, -1], [*left, -1, -1]
    feature, left = np.array(feature), np.array(left)
    leaves = np.repeat(np.flatnonzero(feature < 0), min(outputs, 2))
    return PlainTree(
        feature,
        rng.choice(NUMBERS, len(left)),
        rng.integers(2, size=len(left)),
        left,
        left + 1,
        leaves,
        rng.integers(outputs, size=len(leaves)),
        rng.normal(0, 0.1, len(leaves)),
    )


@pytest.mark.parametrize("rows", [1, 255, 256, 700])
@pytest.mark.parametrize("seed", range(3))
def test_random_trees_score_as_in_onnx_runtime(seed, rows):
    rng = np.random.default_rng([seed, rows])
    raw = rng.choice([*NUMBERS[1:-1], np.nan, 0.25], (rows, WIDTH)).astype(np.float32)
    scaled = rng.normal(size=(rows, 2)).astype(np.float32)
    forests = [[random_tree(rng, TIMES) for _ in range(6)] for _ in range(3)]
    for graph, tensors in [
        (probability_graph([random_tree(rng, 1) for _ in range(20)], WIDTH, -1.0), {"raw": raw}),
        (
            survival_graph(forests, WIDTH, TIMES, rng.normal(size=(3, 2))),
            {"raw": raw, "scaled": scaled},
        ),
    ]:
        (expected,) = ort.InferenceSession(graph, providers=["CPUExecutionProvider"]).run(
            None, tensors
        )
        session = Session(graph)
        assert np.allclose(session.run(tensors), expected, atol=1e-6)
        empty = session.run({name: values[:0] for name, values in tensors.items()})
        assert empty.shape == (0, *expected.shape[1:])


def test_trees_that_would_read_out_of_bounds_are_refused():
    def graph(feature, left):
        nodes = {"feature": [feature, -1, -1], "left": [left, -1, -1], "right": [2, -1, -1]}
        nodes |= {"threshold": [0.0] * 3, "is_missing_left": [0] * 3}
        tree = PlainTree.of_scalars(np.ones(3), **{k: np.array(v) for k, v in nodes.items()})
        return probability_graph([tree], WIDTH, None)

    with pytest.raises(ValueError, match="before its parent"):
        Session(graph(0, left=0))
    with pytest.raises(ValueError, match="read 10 columns"):
        Session(graph(9, left=1)).run({"raw": np.zeros((1, WIDTH), np.float32)})
