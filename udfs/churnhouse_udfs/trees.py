"""Runs the TreeEnsembleRegressor of an ONNX graph, many times faster than ONNX Runtime does.

That walks one row down one tree at a time. Here each split is put to a whole block of rows, in a
loop without branches, which numba compiles to vector instructions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import helper

from churnhouse_udfs.compiling import compiler
from churnhouse_udfs.encoding import Tensors

_BLOCK = 256
_LARGEST = np.finfo(np.float32).max


def runner(graph: bytes, open_session: Callable[[bytes], Any]) -> Callable[[Tensors], np.ndarray]:
    """Runs `graph`, leaving the nodes before and after its trees to ONNX Runtime."""
    model = onnx.load_from_string(graph)
    nodes = list(model.graph.node)
    (place,) = (i for i, node in enumerate(nodes) if node.op_type == "TreeEnsembleRegressor")
    trees, (source,), (result,) = Trees(nodes[place]), nodes[place].input, nodes[place].output
    constants = {constant.name: constant for constant in model.graph.initializer}

    def part(own: list[onnx.NodeProto], wanted: set[str]) -> Callable[[Tensors], Tensors]:
        read = {name for node in own for name in node.input}
        made = {name for node in own for name in node.output}
        inputs, outputs = sorted(read - made - set(constants)), sorted(made & wanted)
        if not outputs:
            return lambda _: {}
        taken, given = (
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]
            for names in (inputs, outputs)
        )
        needed = [constants[name] for name in read & set(constants)]
        piece = helper.make_graph(own, "part", taken, given, needed)
        versions = {"opset_imports": model.opset_import, "ir_version": model.ir_version}
        session = open_session(helper.make_model(piece, **versions).SerializeToString())
        return lambda known: dict(
            zip(outputs, session.run(outputs, {name: known[name] for name in inputs}), strict=True)
        )

    before = part(nodes[:place], {name for node in nodes[place:] for name in node.input})
    after = part(nodes[place + 1 :], {"output"})

    def run(tensors: Tensors) -> np.ndarray:
        known = tensors | before(tensors)
        return after(known | {result: trees.sums(known[source])})["output"]

    return run


class Trees:
    """A row's state in a tree is a leaf: the leftmost one that it can still reach."""

    def __init__(self, node: onnx.NodeProto) -> None:
        given = {a.name: np.array(helper.get_attribute_value(a)) for a in node.attribute}
        roots = np.flatnonzero(given["nodes_nodeids"] == 0)
        left, right = (
            roots[given["nodes_treeids"]] + given[f"nodes_{side}nodeids"]
            for side in ("true", "false")
        )
        is_split = given["nodes_modes"] != b"LEAF"
        splits = np.flatnonzero(is_split)
        if (np.minimum(left, right)[splits] <= splits).any():
            raise ValueError("a node comes before its parent")

        leftmost = np.where(is_split, left, np.arange(len(left)))
        while is_split[leftmost].any():
            leftmost = leftmost[leftmost]
        state = (np.cumsum(~is_split) - 1)[leftmost].astype(np.uint32)

        values = np.zeros((len(state) - len(splits), given["n_targets"]), np.float32)
        if len(given["target_ids"]):
            leaves = state[roots[given["target_treeids"]] + given["target_nodeids"]]
            np.add.at(values, (leaves, given["target_ids"]), given["target_weights"])

        columns = 2 * given["nodes_featureids"] + (given["nodes_missing_value_tracks_true"] == 0)
        self._columns = columns[splits].astype(np.uint32)
        self._thresholds = given["nodes_values"][splits].clip(max=_LARGEST).astype(np.float32)
        self._moves = np.column_stack([state[splits], state[right[splits]] - state[splits]])
        self._ends = np.searchsorted(splits, np.append(roots[1:], len(state)))
        self._starts, self._values = state[roots], values
        self._base = given["base_values"].astype(np.float32)
        self._width = int(self._columns.max(initial=0)) // 2 + 1

    def sums(self, x: np.ndarray) -> np.ndarray:
        """[rows, outputs]."""
        if x.shape[1] < self._width:  # the compiled loop checks no index
            raise ValueError(f"The trees read {self._width} columns, and got {x.shape[1]}.")
        layout = self._columns, self._thresholds, self._moves, self._starts, self._ends
        return _sums(np.ascontiguousarray(x, np.float32), *layout, self._values) + self._base


@compiler()
def _sums(
    x: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    moves: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(x) + _BLOCK, values.shape[1]), np.float32)
    # Each feature twice: with a missing value as the lowest, and as the highest.
    block = np.zeros((2 * x.shape[1], _BLOCK), np.float32)
    state = np.empty(_BLOCK, np.uint32)
    for first in range(0, len(x), _BLOCK):
        for row in range(min(_BLOCK, len(x) - first)):
            for feature in range(x.shape[1]):
                value = x[first + row, feature]
                block[2 * feature, row] = value
                block[2 * feature + 1, row] = np.inf if np.isnan(value) else value
        begin = 0
        for tree in range(len(starts)):
            for row in range(_BLOCK):
                state[row] = starts[tree]
            for split in range(begin, ends[tree]):
                column, threshold = columns[split], thresholds[split]
                here, step = moves[split, 0], moves[split, 1]
                for row in range(_BLOCK):
                    goes_right = (state[row] == here) & (block[column, row] > threshold)
                    state[row] += np.uint32(goes_right * step)
            begin = ends[tree]
            own = sums[first : first + _BLOCK]
            if values.shape[1] == 1:  # a loop of unknown length would cost more than its one step
                for row in range(_BLOCK):
                    own[row, 0] += values[state[row], 0]
            else:
                for row in range(_BLOCK):
                    leaf = state[row]
                    for output in range(values.shape[1]):
                        own[row, output] += values[leaf, output]
    return sums[: len(x)]
