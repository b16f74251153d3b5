"""The SQL functions in Spark. They run on the executors, which read the fits from a shared folder."""

import functools
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf, udf  # type: ignore[attr-defined]
from pyspark.sql.pandas.types import from_arrow_type

from churnhouse_udfs.functions import FUNCTIONS
from churnhouse_udfs.store import Store


def register(session: SparkSession, fits: str) -> None:
    """`fits` is a folder that will hold churn_int_fits as Parquet."""
    for name, function in FUNCTIONS.items():
        returns = from_arrow_type(function.returns)
        if function.texts is None:
            session.udf.register(name, arrow_udf(_on_arrays(name, fits), returns))
        else:
            session.udf.register(name, udf(_on_texts(name, fits), returns, useArrow=False))


@functools.cache
def _store(fits: str) -> Store:
    """One for each worker process, which Spark keeps from task to task."""

    def read(model_id: str, column: str) -> list[Any]:
        rows = pq.read_table(fits, columns=[column], filters=[("model_id", "=", model_id)])
        return rows[column].to_pylist()

    return Store(read)


def _call(name: str, fits: str, *arguments: Any) -> Any:
    return FUNCTIONS[name].run(_store(fits), *arguments)


def _on_arrays(name: str, fits: str) -> Callable[..., pa.Array]:
    def call(*arguments: pa.Array) -> pa.Array:
        return _call(name, fits, *arguments)

    return call


def _on_texts(name: str, fits: str) -> Callable[..., Any]:
    return lambda *texts: None if None in texts else _call(name, fits, *texts)
