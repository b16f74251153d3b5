"""The SQL functions. docs/sql.md describes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from churnhouse_udfs import __version__
from churnhouse_udfs.encoding import numbers
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sessions import cuda_problem
from churnhouse_udfs.store import Store


def register(connection: DuckDBPyConnection) -> None:
    """Add the functions to the database of `connection`, for all its cursors."""
    store = Store(connection)

    def churn_predict(*arguments: pa.ChunkedArray) -> pa.Array:
        if len(arguments) not in (2, 3) or not pa.types.is_struct(arguments[1].type):
            raise ChurnhouseError("Call churn_predict(model_id, inputs) with a row as inputs.")
        ids, rows, *devices = (argument.combine_chunks() for argument in arguments)
        device = devices[0][0].as_py() if devices else "auto"
        scores = np.full(len(ids), np.nan)
        for model_id in ids.unique().drop_null().to_pylist():
            is_chosen = pc.and_kleene(pc.equal(ids, model_id), rows.is_valid()).fill_null(False)
            chosen = rows if is_chosen.true_count == len(rows) else rows.filter(is_chosen)
            places = is_chosen.to_numpy(zero_copy_only=False)
            scores[places] = store.model(model_id, device).predict(chosen)
        return pa.array(scores, mask=np.isnan(scores))

    def churn_survival(*arguments: pa.ChunkedArray) -> pa.Array:
        model_id, rows, times = _for_one_model("churn_survival", "times", arguments)
        ahead = numbers(pc.list_flatten(times)).reshape(len(rows), -1)
        survival, clusters = store.model(model_id, "cpu").survival(rows, ahead)
        return pa.StructArray.from_arrays([clusters, _lists(survival)], ["cluster", "survival"])

    def churn_gradient(*arguments: pa.ChunkedArray) -> pa.Array:
        model_id, rows, devices = _for_one_model("churn_gradient", "device", arguments)
        return _lists(store.gradient(model_id, devices[0].as_py()).run(rows))

    def churn_reasons(*arguments: pa.ChunkedArray) -> pa.Array:
        model_id, rows, devices = _for_one_model("churn_reasons", "device", arguments)
        return store.explainer(model_id, devices[0].as_py()).reasons(rows)

    def churn_cells(model_id: str) -> list[dict[str, Any]]:
        tensors = sorted(store.model(model_id, "cpu").encoding.cells().items())
        return [cell._asdict() for _, cells in tensors for cell in cells]

    def churn_provider(model_id: str, device: str) -> str:
        return store.model(model_id, device).session.provider

    def add(name: str, function: Callable[..., Any], *signature: Any, **options: Any) -> None:
        connection.create_function(name, function, *signature, **options)

    # With no declared parameters, a struct of any shape arrives with its field names.
    for function, returns in [
        (churn_predict, "DOUBLE"),
        (churn_survival, "STRUCT(cluster INTEGER, survival DOUBLE[])"),
        (churn_gradient, "FLOAT[]"),
        (churn_reasons, "STRUCT(topic VARCHAR, contribution DOUBLE)[]"),
    ]:
        add(function.__name__, function, None, returns, type="arrow", null_handling="special")
    cells = "STRUCT(path VARCHAR, feature VARCHAR, lag INTEGER, part VARCHAR)[]"
    add("churn_cells", churn_cells, ["VARCHAR"], cells)
    add("churn_provider", churn_provider, ["VARCHAR", "VARCHAR"], "VARCHAR")
    add("churn_version", lambda: __version__, [], "VARCHAR")
    add("churn_cuda_problem", lambda: cuda_problem() or "", [], "VARCHAR")


def _for_one_model(
    name: str, third: str, arguments: tuple[pa.ChunkedArray, ...]
) -> tuple[str, pa.StructArray, pa.Array]:
    if len(arguments) != 3 or not pa.types.is_struct(arguments[1].type):
        raise ChurnhouseError(f"Call {name}(model_id, inputs, {third}) with a row as inputs.")
    ids, rows, more = (argument.combine_chunks() for argument in arguments)
    if len(ids.unique()) > 1 or ids.null_count or rows.null_count:
        raise ChurnhouseError(f"{name} takes one model id for all rows, and no nulls.")
    return ids[0].as_py(), rows, more


def _lists(matrix: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())
