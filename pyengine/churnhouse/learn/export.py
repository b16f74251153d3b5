"""Turns a JAX function into an ONNX graph, so that a model is written only once.

The function is traced with a symbolic batch size and each primitive becomes an ONNX node or two.
Scans are unrolled: plain matrix products run faster than ONNX's Loop, on a CPU and on a GPU.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
import onnx
from jax.extend import core
from onnx import helper, numpy_helper

from churnhouse.learn.onnx_model import assemble

_ELEMENTWISE = {
    "abs": "Abs",
    "add": "Add",
    "add_any": "Add",
    "div": "Div",
    "gt": "Greater",
    "log": "Log",
    "logistic": "Sigmoid",
    "max": "Max",
    "min": "Min",
    "mul": "Mul",
    "neg": "Neg",
    "sub": "Sub",
    "tanh": "Tanh",
}
_CALLS = {"jit": "jaxpr", "custom_jvp_call": "call_jaxpr"}


def to_onnx(function: Callable[[dict[str, Any]], Any], example: Mapping[str, Any]) -> bytes:
    """Export `function`, which maps named arrays [B, …] to one array [B, …].

    `example` gives the names and shapes of the inputs; its batch size doesn't matter.
    """
    (batch,) = jax.export.symbolic_shape("batch")
    shapes = {name: example[name].shape[1:] for name in sorted(example)}  # JAX sorts dicts too
    traced = jax.make_jaxpr(function)(
        {name: jax.ShapeDtypeStruct((batch, *shape), np.float32) for name, shape in shapes.items()}
    )
    graph = _Graph(next(iter(shapes)))
    (result,) = graph.trace(traced, list(shapes))
    graph.nodes.append(helper.make_node("Identity", [result], ["output"]))

    return assemble(
        graph.nodes_for("output"), graph.constants, shapes, traced.out_avals[0].shape[1:]
    )


class _Graph:
    """An ONNX graph under construction. Values are known by their names."""

    def __init__(self, any_input: str) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.stacks: dict[str, list[str]] = {}
        """The parts of each scan's output, so that taking one of them copies nothing."""
        self.batch = self.node("Shape", any_input, start=0, end=1)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def nodes_for(self, output: str) -> list[onnx.NodeProto]:
        """The nodes that `output` depends on."""
        needed, kept = {output}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        self.constants = [constant for constant in self.constants if constant.name in needed]
        return kept[::-1]

    def trace(self, closed: Any, inputs: Sequence[str]) -> list[str]:
        jaxpr = closed.jaxpr
        names = dict(zip(jaxpr.invars, inputs, strict=True))
        for variable, value in zip(jaxpr.constvars, closed.consts, strict=True):
            names[variable] = self.constant(value, np.float32)

        def read(value: Any) -> str:
            is_literal = isinstance(value, core.Literal)
            return self.constant(value.val, np.float32) if is_literal else names[value]

        for equation in jaxpr.eqns:
            results = self.translate(equation, [read(value) for value in equation.invars])
            names.update(zip(equation.outvars, results, strict=True))
        return [read(value) for value in jaxpr.outvars]

    def translate(self, equation: Any, inputs: list[str]) -> list[str]:
        primitive, params = equation.primitive.name, equation.params
        shape = equation.outvars[0].aval.shape
        if primitive in _ELEMENTWISE:
            return [self.node(_ELEMENTWISE[primitive], *inputs)]
        if primitive in _CALLS:
            return self.trace(params[_CALLS[primitive]], inputs)
        match primitive:
            case "reshape" | "squeeze":
                return [self.reshape(inputs[0], shape)]
            case "transpose":
                return [self.node("Transpose", *inputs, perm=params["permutation"])]
            case "concatenate":
                return [self.node("Concat", *inputs, axis=params["dimension"])]
            case "dot_general" if _is_matrix_product(equation):
                return [self.product(equation, *inputs)]
            case "select_n" if len(inputs) == 3:
                return [self.node("Where", inputs[0], inputs[2], inputs[1])]
            case "reduce_sum":
                return [self.node("ReduceSum", *inputs, self.constant(params["axes"]), keepdims=0)]
            case "pad" if not any(inside for _, _, inside in params["padding_config"]):
                before, after, _ = zip(*params["padding_config"], strict=True)
                return [self.node("Pad", inputs[0], self.constant(before + after), inputs[1])]
            case "broadcast_in_dim":
                return [self.broadcast(equation, inputs[0])]
            case "slice" if set(params["strides"] or ()) <= {1}:
                return [self.slice(equation, inputs[0])]
            case "split":
                parts = [f"v{len(self.nodes)}_{i}" for i in range(len(equation.outvars))]
                inputs.append(self.constant(params["sizes"]))
                self.nodes.append(helper.make_node("Split", inputs, parts, axis=params["axis"]))
                return parts
            case "scan":
                return self.unroll(params, inputs)
        raise NotImplementedError(f"No ONNX translation for {equation}")

    def reshape(self, value: str, shape: Sequence[Any]) -> str:
        sizes = [size if isinstance(size, int) else -1 for size in shape]
        return self.node("Reshape", value, self.constant(sizes))

    def product(self, equation: Any, left: str, right: str) -> str:
        ((on_left,), (on_right,)), _ = equation.params["dimension_numbers"]
        if on_left != equation.invars[0].aval.ndim - 1:
            left = self.node("Transpose", left, perm=[1, 0])
        if on_right != 0:
            right = self.node("Transpose", right, perm=[1, 0])
        return self.node("MatMul", left, right)

    def broadcast(self, equation: Any, value: str) -> str:
        shape = equation.params["shape"]
        kept = dict(
            zip(equation.params["broadcast_dimensions"], equation.invars[0].aval.shape, strict=True)
        )
        aligned = tuple(kept.get(axis, 1) for axis in range(len(shape)))
        value = self.reshape(value, aligned)
        if aligned == shape:
            return value
        sizes = [self.constant([size]) if isinstance(size, int) else self.batch for size in shape]
        return self.node("Expand", value, self.node("Concat", *sizes, axis=0))

    def slice(self, equation: Any, value: str) -> str:
        starts, limits = equation.params["start_indices"], equation.params["limit_indices"]
        whole = equation.invars[0].aval.shape
        axes = [
            axis for axis, size in enumerate(whole) if (starts[axis], limits[axis]) != (0, size)
        ]
        if axes == [0] and value in self.stacks:
            return self.stack(self.stacks[value][starts[0] : limits[0]])
        bounds = [[starts[axis] for axis in axes], [limits[axis] for axis in axes], axes]
        return self.node("Slice", value, *map(self.constant, bounds))

    def stack(self, parts: list[str]) -> str:
        rows = [self.node("Unsqueeze", part, self.constant([0])) for part in parts]
        name = self.node("Concat", *rows, axis=0)
        self.stacks[name] = parts
        return name

    def unroll(self, params: Mapping[str, Any], inputs: list[str]) -> list[str]:
        n_fixed, n_carried = params["num_consts"], params["num_carry"]
        fixed, carried = inputs[:n_fixed], inputs[n_fixed : n_fixed + n_carried]
        order = -1 if params["reverse"] else 1
        outputs = []
        for step in range(params["length"])[::order]:
            now = [
                self.stacks[sequence][step]
                if sequence in self.stacks
                else self.node("Gather", sequence, self.constant(step), axis=0)
                for sequence in inputs[n_fixed + n_carried :]
            ]
            results = self.trace(params["jaxpr"], fixed + carried + now)
            carried = results[:n_carried]
            outputs.append(results[n_carried:])
        return carried + [self.stack(list(parts)) for parts in zip(*outputs[::order], strict=True)]


def _is_matrix_product(equation: Any) -> bool:
    left, right = (value.aval.ndim for value in equation.invars)
    (on_left, _), (batched, _) = equation.params["dimension_numbers"]
    return not batched and right <= 2 and (on_left == (left - 1,) or (left, on_left) == (2, (0,)))
