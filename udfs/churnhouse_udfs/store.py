"""Stored fits, loaded once each."""

import functools
import threading
from typing import Any

from duckdb import DuckDBPyConnection

from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.models import Model
from churnhouse_udfs.reasons import Explainer, Guide
from churnhouse_udfs.sessions import Session
from churnhouse_udfs.sql import quoted


class Store:
    """The fits in one database. A model's id is a hash of its content, so nothing goes stale."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._model = functools.cache(self._load)
        self._explainer = functools.cache(self._load_explainer)

    def model(self, model_id: str, device: str) -> Model:
        with self._lock:
            return self._model(model_id, device, "graph")

    def gradient(self, model_id: str, device: str) -> Model:
        with self._lock:
            return self._model(model_id, device, "gradient_graph")

    def explainer(self, model_id: str, device: str) -> Explainer:
        with self._lock:
            return self._explainer(model_id, device)

    def _load(self, model_id: str, device: str, column: str) -> Model:
        graph, encoding = self._read(model_id, f"{column}, encoding")
        if graph is None:
            raise ChurnhouseError(f"{model_id} has no gradient. Only bla has one.")
        return Model(Encoding.from_json(encoding), Session(graph, device))

    def _load_explainer(self, model_id: str, device: str) -> Explainer:
        model = self._model(model_id, device, "graph")
        members = [column.name for column in model.encoding.groups.get("members", ())]
        ids = [f"{name}-{model_id.partition('-')[2]}" for name in members] or [model_id]
        parts = [
            (self._model(own, device, "graph"), Guide.from_json(*self._read(own, "guide")))
            for own in ids
        ]
        return Explainer(parts, model if members else None)

    def _read(self, model_id: str, columns: str) -> tuple[Any, ...]:
        # The query that called us holds the connection, and the host chose the schema's name.
        with self._connection.cursor() as cursor:
            tables = cursor.execute(
                "select database_name, schema_name, table_name from duckdb_tables()"
                " where table_name = 'churn_int_fits'"
            ).fetchall()
            for parts in tables:
                table = ".".join(map(quoted, parts))
                query = f"select {columns} from {table} where model_id = ?"
                for row in cursor.execute(query, [model_id]).fetchall():
                    return row
        raise ChurnhouseError(f"There is no fit {model_id!r}. churn_models lists the model ids.")
