"""Wraps ONNX nodes as a model that `churnhouse_udfs` can run."""

from collections.abc import Mapping, Sequence

import onnx
from onnx import TensorProto, helper

OPSET, TREE_OPSET, IR_VERSION = 18, 3, 9


def assemble(
    nodes: Sequence[onnx.NodeProto],
    constants: Sequence[onnx.TensorProto],
    inputs: Mapping[str, Sequence[int]],
    output: Sequence[int],
) -> bytes:
    """A model whose result is named "output". The shapes leave out the batch."""

    def declare(name: str, shape: Sequence[int]) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

    declared = [declare(name, shape) for name, shape in inputs.items()]
    graph = helper.make_graph(nodes, "churnhouse", declared, [declare("output", output)], constants)
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", TREE_OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()
