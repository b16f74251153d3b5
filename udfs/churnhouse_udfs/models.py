"""Stored fits, loaded once each and ready to score."""

import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sessions import Session
from churnhouse_udfs.sql import quoted


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    session: Session

    def predict(self, rows: pa.StructArray) -> np.ndarray:
        return self.session.run(self.encoding.pack(rows))


class Models:
    """The fits in one database. A model's id is a hash of its content, so nothing goes stale."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection
        self._loaded: dict[tuple[str, str], Model] = {}
        self._lock = threading.Lock()

    def get(self, model_id: str, device: str) -> Model:
        with self._lock:
            if (model_id, device) not in self._loaded:
                graph, encoding = self._read(model_id)
                model = Model(Encoding.from_json(encoding), Session(graph, device))
                self._loaded[model_id, device] = model
            return self._loaded[model_id, device]

    def _read(self, model_id: str) -> tuple[bytes, str]:
        # The query that called us holds the connection, and the host chose the schema's name.
        with self._connection.cursor() as cursor:
            tables = cursor.execute(
                "select database_name, schema_name, table_name from duckdb_tables()"
                " where table_name = 'churn_int_fits'"
            ).fetchall()
            for parts in tables:
                table = ".".join(map(quoted, parts))
                query = f"select graph, encoding from {table} where model_id = ?"
                for graph, encoding in cursor.execute(query, [model_id]).fetchall():
                    return graph, encoding
        raise ChurnhouseError(f"There is no fit {model_id!r}. churn_models lists the model ids.")
