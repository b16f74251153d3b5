"""Writes trees as ONNX, so that a fit doesn't depend on what grew it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper

from churnhouse.learn.onnx_model import assemble


@dataclass(frozen=True)
class PlainTree:
    """The first arrays have a value for each node; node 0 is the root."""

    feature: np.ndarray
    """-1 at a leaf."""
    threshold: np.ndarray
    """Values up to and including it go left."""
    is_missing_left: np.ndarray
    left: np.ndarray
    right: np.ndarray
    leaf: np.ndarray
    output: np.ndarray
    value: np.ndarray
    """These last three have an entry for each amount that a leaf adds to an output."""

    @classmethod
    def of_scalars(cls, values: np.ndarray, **nodes: np.ndarray) -> "PlainTree":
        """A tree with one output, from a value for each node."""
        leaves = np.flatnonzero(nodes["left"] < 0)
        nodes["feature"] = np.where(nodes["left"] < 0, -1, nodes["feature"])
        return cls(**nodes, leaf=leaves, output=0 * leaves, value=values[leaves])

    def only_where(self, feature: int, value: int) -> "PlainTree":
        """The same tree behind two splits, so that it adds nothing unless `feature` is `value`."""
        return PlainTree(
            np.append([feature, -1, feature, -1], self.feature),
            np.append([value - 0.5, 0, value + 0.5, 0], self.threshold),
            np.append([0, 0, 0, 0], self.is_missing_left),
            np.append([1, 0, 4, 0], self.left + 4),
            np.append([2, 0, 3, 0], self.right + 4),
            self.leaf + 4,
            self.output,
            self.value,
        )


def probability_graph(trees: Sequence[PlainTree], width: int, log_odds: float | None) -> bytes:
    """The sum of the trees over "raw" [B, width]: a probability, or what is added to `log_odds`."""
    nodes = [
        _ensemble(trees, "raw", 1, log_odds or 0.0),
        helper.make_node("Identity" if log_odds is None else "Sigmoid", ["sums"], ["column"]),
        helper.make_node("Squeeze", ["column", "axis"], ["output"]),
    ]
    return assemble(nodes, [_constant("axis", [1], np.int64)], {"raw": [width]}, ())


def survival_graph(
    forests: Sequence[Sequence[PlainTree]], width: int, times: int, centres: np.ndarray
) -> bytes:
    """Survival at each time by the forest of the nearest centre, and then that cluster's number.

    The trees read "raw" [B, width] and give falls in survival; the centres are in "scaled".
    """
    trees = [tree.only_where(width, i) for i, forest in enumerate(forests) for tree in forest]
    nodes = [
        helper.make_node("Gemm", ["scaled", "centres", "offsets"], ["nearness"], transB=1),
        helper.make_node("ArgMax", ["nearness"], ["nearest"], axis=1),
        helper.make_node("Cast", ["nearest"], ["cluster"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Concat", ["raw", "cluster"], ["joined"], axis=1),
        _ensemble(trees, "joined", times, 0.0),
        helper.make_node("CumSum", ["sums", "axis"], ["fallen"]),
        helper.make_node("Sub", ["one", "fallen"], ["survival"]),
        helper.make_node("Concat", ["survival", "cluster"], ["output"], axis=1),
    ]
    constants = [
        _constant("centres", centres),
        _constant("offsets", -(centres**2).sum(axis=1) / 2),
        _constant("axis", 1, np.int64),
        _constant("one", 1),
    ]
    return assemble(nodes, constants, {"raw": [width], "scaled": [centres.shape[1]]}, [times + 1])


def _constant(name: str, value: object, dtype: type = np.float32) -> onnx.TensorProto:
    return numpy_helper.from_array(np.asarray(value, dtype), name)


def _ensemble(trees: Sequence[PlainTree], source: str, outputs: int, base: float) -> onnx.NodeProto:
    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    def owners(name: str) -> np.ndarray:
        return np.repeat(np.arange(len(trees)), [len(getattr(tree, name)) for tree in trees])

    is_split = joined("feature") >= 0
    integers = {
        "nodes_treeids": owners("feature"),
        "nodes_nodeids": np.concatenate([np.arange(len(tree.feature)) for tree in trees]),
        "nodes_featureids": joined("feature") * is_split,
        "nodes_missing_value_tracks_true": joined("is_missing_left") * is_split,
        "nodes_truenodeids": joined("left") * is_split,
        "nodes_falsenodeids": joined("right") * is_split,
        "target_treeids": owners("leaf"),
        "target_nodeids": joined("leaf"),
        "target_ids": joined("output"),
    }
    node = helper.make_node(
        "TreeEnsembleRegressor",
        [source],
        ["sums"],
        domain="ai.onnx.ml",
        n_targets=outputs,
        base_values=[float(base)] * outputs,
    )
    # make_node would inspect every element in Python.
    kinds = onnx.AttributeProto
    for name, values in integers.items():
        node.attribute.add(name=name, type=kinds.INTS, ints=values.astype(int).tolist())
    for name, values in [
        ("nodes_values", joined("threshold")),
        ("target_weights", joined("value")),
    ]:
        node.attribute.add(name=name, type=kinds.FLOATS, floats=values.astype(float).tolist())
    modes = [b"BRANCH_LEQ" if split else b"LEAF" for split in is_split.tolist()]
    node.attribute.add(name="nodes_modes", type=kinds.STRINGS, strings=modes)
    return node
