"""The SQL functions. docs/tables.md describes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from churnhouse_udfs import __version__
from churnhouse_udfs.encoding import numbers
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.models import Models
from churnhouse_udfs.sessions import cuda_problem


def register(connection: DuckDBPyConnection) -> None:
    """Add the functions to the database of `connection`, for all its cursors."""
    models = Models(connection)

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
            scores[places] = models.get(model_id, device).predict(chosen)
        return pa.array(scores, mask=np.isnan(scores))

    def churn_survival(*arguments: pa.ChunkedArray) -> pa.Array:
        ids, rows, times = (argument.combine_chunks() for argument in arguments)
        if len(ids.unique()) > 1 or ids.null_count or rows.null_count:
            raise ChurnhouseError("churn_survival takes one model id for all rows, and no nulls.")
        ahead = numbers(pc.list_flatten(times)).reshape(len(rows), -1)
        survival, clusters = models.get(ids[0].as_py(), "cpu").survival(rows, ahead)
        curves = pa.FixedSizeListArray.from_arrays(survival.ravel(), ahead.shape[1])
        columns = [pa.array(clusters), curves.cast(pa.list_(pa.float64()))]
        return pa.StructArray.from_arrays(columns, ["cluster", "survival"])

    def churn_provider(model_id: str, device: str) -> str:
        return models.get(model_id, device).session.provider

    def add(name: str, function: Callable[..., Any], *signature: Any, **options: Any) -> None:
        connection.create_function(name, function, *signature, **options)

    # With no declared parameters, a struct of any shape arrives with its field names.
    add("churn_predict", churn_predict, None, "DOUBLE", type="arrow", null_handling="special")
    curve = "STRUCT(cluster INTEGER, survival DOUBLE[])"
    add("churn_survival", churn_survival, None, curve, type="arrow", null_handling="special")
    add("churn_provider", churn_provider, ["VARCHAR", "VARCHAR"], "VARCHAR")
    add("churn_version", lambda: __version__, [], "VARCHAR")
    add("churn_cuda_problem", lambda: cuda_problem() or "", [], "VARCHAR")
