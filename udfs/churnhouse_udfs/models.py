"""Stored fits, loaded once each and ready to score."""

import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from churnhouse_udfs.encoding import Encoding, field, numbers
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sessions import Session
from churnhouse_udfs.sql import quoted

ELAPSED = "lifetime_so_far"
"""The field that says how far into its curve a row already is. Snapshots start at 0."""
_ROWS_AT_ONCE = 2048
_UNSEEN_SHARE = 1e-3
"""Mixed into every curve, so that one who outlived all like them still has a future."""


def log_odds(probability: np.ndarray) -> np.ndarray:
    probability = probability.astype(float).clip(1e-7, 1 - 1e-7)
    return np.log(probability / (1 - probability))


@dataclass(frozen=True)
class Model:
    encoding: Encoding
    session: Session

    def predict(self, rows: pa.StructArray) -> np.ndarray:
        """The chance of leaving within the horizon."""
        curve = self.encoding.curve
        raw = (
            1 - self.survival(rows, np.array([curve.horizon]))[0][:, 0]
            if curve
            else self._run(rows)
        )
        return 1 / (1 + np.exp(-self.encoding.slope * log_odds(raw) - self.encoding.shift))

    def survival(
        self, rows: pa.StructArray, ahead: np.ndarray, elapsed: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chance of staying for each of `ahead` more, [rows, ahead], and each row's cluster.

        `ahead` may differ by row. A negative `elapsed` is the moment before the start.
        """
        if not (curve := self.encoding.curve):
            raise ChurnhouseError("Only forest and hybrid_forest give survival curves.")
        if elapsed is None:
            is_begun = rows.type.get_field_index(ELAPSED) >= 0
            elapsed = numbers(field(rows, ELAPSED)) if is_begun else np.zeros(len(rows))
        output = self._run(rows).astype(float)
        knots = np.array([0 if curve.times[0] > 0 else -1e-9, *curve.times])
        heights = np.column_stack([np.ones(len(rows)), output[:, :-1].clip(0, 1)])

        def at(times: np.ndarray) -> np.ndarray:
            left, part = np.divmod(np.interp(times, knots, np.arange(len(knots))), 1)
            low, high = (
                np.take_along_axis(heights, (left.astype(int) + step).clip(max=len(knots) - 1), 1)
                for step in (0, 1)
            )
            own = (low + part * (high - low)) * np.exp(
                -curve.tail_hazard * (times - knots[-1]).clip(0)
            )
            usual = np.exp(-curve.tail_hazard * times.clip(0))
            return ((1 - _UNSEEN_SHARE) * own + _UNSEEN_SHARE * usual).clip(1e-300)

        start = elapsed[:, None]
        return (at(start.clip(0) + ahead) / at(start)).clip(0, 1), output[:, -1].astype(np.int32)

    def _run(self, rows: pa.StructArray) -> np.ndarray:
        parts = (
            rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE)
        )
        return np.concatenate([self.session.run(self.encoding.pack(part)) for part in parts])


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
