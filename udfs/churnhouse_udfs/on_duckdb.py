"""The SQL functions in DuckDB."""

import functools
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from churnhouse_udfs.functions import FUNCTIONS, Function
from churnhouse_udfs.sql import quoted
from churnhouse_udfs.store import Store


def register(connection: DuckDBPyConnection) -> None:
    """Add the functions to the database of `connection`, for all its cursors."""
    store, add = store_of(connection), connection.create_function
    for name, function in FUNCTIONS.items():
        (returns,) = connection.from_arrow(pa.table({"x": pa.nulls(0, function.returns)})).types
        options: dict[str, Any] = {"return_type": returns}
        if function.texts is None:
            # With no declared parameters, a struct of any shape arrives with its field names.
            add(name, _on_chunks(function, store), type="arrow", null_handling="special", **options)  # type: ignore[call-overload]
        else:
            options["parameters"] = ["VARCHAR"] * function.texts
            add(name, functools.partial(function.run, store), **options)


def store_of(connection: DuckDBPyConnection) -> Store:
    def read(model_id: str, column: str) -> list[Any]:
        # The query that called us holds the connection, and the host chose the schema's name.
        with connection.cursor() as cursor:
            tables = cursor.execute(
                "select database_name, schema_name, table_name from duckdb_tables()"
                " where table_name = 'churn_int_fits'"
            ).fetchall()
            return [
                value
                for parts in tables
                for (value,) in cursor.execute(
                    f"select {column} from {'.'.join(map(quoted, parts))} where model_id = ?",
                    [model_id],
                ).fetchall()
            ]

    return Store(read)


def _on_chunks(function: Function, store: Store) -> Callable[..., pa.Array]:
    return lambda *arguments: function.run(store, *(part.combine_chunks() for part in arguments))
