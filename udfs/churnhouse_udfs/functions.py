"""The SQL functions, on Arrow arrays and for any engine. docs/sql.md describes them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from churnhouse_udfs import __version__
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.rows import Rows, in_parts, numbers
from churnhouse_udfs.sessions import cuda_problem
from churnhouse_udfs.store import Store


def churn_predict(store: Store, *arguments: pa.Array) -> pa.Array:
    if len(arguments) not in (2, 3) or not pa.types.is_struct(arguments[1].type):
        raise ChurnhouseError("Call churn_predict(model_id, inputs) with a row as inputs.")
    ids, rows, *devices = arguments
    device = devices[0][0].as_py() if devices else "auto"
    scores = np.full(len(ids), np.nan)
    for model_id in ids.unique().drop_null().to_pylist():
        is_chosen = pc.and_kleene(pc.equal(ids, model_id), rows.is_valid()).fill_null(False)
        chosen = rows if is_chosen.true_count == len(rows) else rows.filter(is_chosen)
        places = is_chosen.to_numpy(zero_copy_only=False)
        scores[places] = store.model(model_id, device).predict(chosen)
    return pa.array(scores, mask=np.isnan(scores))


def churn_assess(store: Store, *arguments: pa.Array) -> pa.Array:
    """Many models' scores and one's reasons, which then share their work."""
    ids, rows, devices = _for_one_model("churn_assess", "device", arguments)
    scored, _, explained = ids.partition(";")
    models = [store.model(model_id, devices[0].as_py()) for model_id in scored.split(",")]
    explainer = store.explainer(explained, devices[0].as_py()) if explained else None

    def assess(part: Rows) -> pa.Array:
        scores = _lists(np.column_stack([model.assess(part)[1] for model in models]))
        reasons = explainer.reasons(part) if explainer else pa.nulls(len(part), _REASONS)
        return pa.StructArray.from_arrays([scores, reasons], ["scores", "reasons"])

    return pa.concat_arrays(list(map(assess, in_parts(rows))))


def churn_survival(store: Store, *arguments: pa.Array) -> pa.Array:
    model_id, rows, times = _for_one_model("churn_survival", "times", arguments)
    ahead = numbers(pc.list_flatten(times)).reshape(len(rows), -1)
    survival, clusters = store.model(model_id, "cpu").survival(rows, ahead)
    return pa.StructArray.from_arrays([clusters, _lists(survival)], ["cluster", "survival"])


def churn_gradient(store: Store, *arguments: pa.Array) -> pa.Array:
    model_id, rows, devices = _for_one_model("churn_gradient", "device", arguments)
    return _lists(store.gradient(model_id, devices[0].as_py()).run(rows))


def churn_reasons(store: Store, *arguments: pa.Array) -> pa.Array:
    model_id, rows, devices = _for_one_model("churn_reasons", "device", arguments)
    explainer = store.explainer(model_id, devices[0].as_py())
    return pa.concat_arrays([explainer.reasons(part) for part in in_parts(rows)])


def churn_cells(store: Store, model_id: str) -> list[dict[str, Any]]:
    tensors = sorted(store.model(model_id, "cpu").encoding.cells().items())
    return [cell._asdict() for _, cells in tensors for cell in cells]


def churn_provider(store: Store, model_id: str, device: str) -> str:
    return store.model(model_id, device).session.provider


class Function(NamedTuple):
    run: Callable[..., Any]
    """Takes a `Store` first."""
    returns: pa.DataType
    texts: int | None = None
    """How many arguments it takes, if it takes one row's texts. Else it takes whole arrays."""


_TEXT, _WHOLE, _NUMBER = pa.string(), pa.int32(), pa.float64()
_CELL = pa.struct({"path": _TEXT, "feature": _TEXT, "lag": _WHOLE, "part": _TEXT})
_REASONS = pa.list_(pa.struct({"topic": _TEXT, "contribution": _NUMBER}))
FUNCTIONS = {
    "churn_predict": Function(churn_predict, _NUMBER),
    "churn_assess": Function(
        churn_assess, pa.struct({"scores": pa.list_(_NUMBER), "reasons": _REASONS})
    ),
    "churn_survival": Function(
        churn_survival, pa.struct({"cluster": _WHOLE, "survival": pa.list_(_NUMBER)})
    ),
    "churn_gradient": Function(churn_gradient, pa.list_(pa.float32())),
    "churn_reasons": Function(churn_reasons, _REASONS),
    "churn_cells": Function(churn_cells, pa.list_(_CELL), texts=1),
    "churn_provider": Function(churn_provider, _TEXT, texts=2),
    "churn_version": Function(lambda _: __version__, _TEXT, texts=0),
    "churn_cuda_problem": Function(lambda _: cuda_problem() or "", _TEXT, texts=0),
}


def _for_one_model(
    name: str, third: str, arguments: tuple[pa.Array, ...]
) -> tuple[str, pa.StructArray, pa.Array]:
    if len(arguments) != 3 or not pa.types.is_struct(arguments[1].type):
        raise ChurnhouseError(f"Call {name}(model_id, inputs, {third}) with a row as inputs.")
    ids, rows, more = arguments
    if len(ids.unique()) > 1 or ids.null_count or rows.null_count:
        raise ChurnhouseError(f"{name} takes one model id for all rows, and no nulls.")
    return ids[0].as_py(), rows, more


def _lists(matrix: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())
