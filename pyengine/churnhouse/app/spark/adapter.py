"""The dbt adapter `churnhouse_spark`: dbt-spark's session method, with what the package needs.

That is the SQL functions, Python models that run in dbt's own process, and tables built aside.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt.adapters.base.meta import available
from dbt.adapters.base.plugin import AdapterPlugin
from dbt.adapters.base.relation import BaseRelation
from dbt.adapters.contracts.connection import Connection, ConnectionState
from dbt.adapters.contracts.relation import RelationType
from dbt.adapters.spark import impl
from dbt.adapters.spark import session as plain
from dbt.adapters.spark.connections import (
    SparkConnectionManager,
    SparkConnectionMethod,
    SparkCredentials,
)
from dbt_common.exceptions import DbtRuntimeError
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import NullType

from churnhouse.app.spark.session import start
from churnhouse.app.spark.warehouse import Warehouse, quoted
from churnhouse_udfs.errors import ChurnhouseError

NAME = "churnhouse_spark"


@dataclass
class Credentials(SparkCredentials):
    method: SparkConnectionMethod = SparkConnectionMethod.SESSION
    host: str | None = "unused"
    master: str | None = None

    @property
    def type(self) -> str:
        return NAME

    def warehouse(self) -> Warehouse:
        try:
            return start(self.master, self.server_side_parameters)
        except ChurnhouseError as error:
            raise DbtRuntimeError(str(error)) from None


class _Cursor(plain.Cursor):
    """dbt-spark's own looks for a new session at each statement, and cannot use Spark Connect."""

    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__()
        self._warehouse = warehouse

    def execute(self, sql: str, *parameters: Any) -> None:
        self._df = self._warehouse.session.sql(sql % parameters if parameters else sql)


class _Connection(plain.Connection):
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    def cursor(self) -> plain.Cursor:
        return _Cursor(self._warehouse)


class ConnectionManager(SparkConnectionManager):
    TYPE = NAME

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state != ConnectionState.OPEN:
            warehouse = connection.credentials.warehouse()
            connection.handle = plain.SessionConnectionWrapper(_Connection(warehouse))
            connection.state = ConnectionState.OPEN
        return connection


@dataclass(frozen=True)
class _Relation:
    """What dbt.ref gives a Python model."""

    warehouse: Warehouse
    name: str

    def to_arrow_table(self) -> pa.Table:
        return self.warehouse.session.table(self.name).toArrow()


class SparkAdapter(impl.SparkAdapter):
    """dbt finds the version of dbt-spark by this class's name."""

    ConnectionManager = ConnectionManager

    @property
    def warehouse(self) -> Warehouse:
        return self.config.credentials.warehouse()

    def list_relations_without_caching(self, schema_relation: BaseRelation) -> list[BaseRelation]:
        """A view of a version counts as a table, as `is_incremental` expects."""
        tables = self.warehouse.tables(str(schema_relation.schema))
        return [
            replace(relation, type=RelationType.Table) if relation.name in tables else relation
            for relation in super().list_relations_without_caching(schema_relation)
        ]

    @available
    def build_aside(self, model: dict[str, Any], code: str, key: str | None = None) -> None:
        """With a `key`, the rows are merged into those that are stored."""
        warehouse, schema, name = self.warehouse, model["schema"], model["alias"]
        with self.connections.exception_handler(code):
            if model["config"]["materialized"] == "view":
                warehouse.view(schema, name, code)
                return
            is_python = model["language"] == "python"
            rows = self._run_python(code) if is_python else warehouse.session.sql(code)
            if key:
                warehouse.merge(schema, name, _typed(rows, model), key)
            else:
                warehouse.replace(schema, name, _typed(rows, model))

    def _run_python(self, code: str) -> DataFrame:
        warehouse, names = self.warehouse, dict[str, Any]()
        exec(code, names)  # as every adapter does: it is the model, and dbt's dbtObj
        dbt = names["dbtObj"](lambda name: _Relation(warehouse, name))
        table = names["model"](dbt, warehouse)
        # Spark Connect takes no schema from a table without rows.
        schema = from_arrow_schema(table.schema) if not len(table) else None
        return warehouse.session.createDataFrame(table, schema)


def _typed(rows: DataFrame, model: dict[str, Any]) -> DataFrame:
    """With the types of the model's contract. Parquet has none for a bare null."""
    types = {part.name: "integer" for part in rows.schema if part.dataType == NullType()}
    names = rows.columns
    if model["config"]["contract"]["enforced"]:
        if set(names) != set(model["columns"]):
            raise DbtRuntimeError(f"The columns {names} are not those of the contract.")
        names = list(model["columns"])
        for name, column in model["columns"].items():
            types[name] = column["data_type"].replace("timestamp", "timestamp_ntz")
    return rows.selectExpr(
        *(
            f"cast({quoted(name)} as {types[name]}) as {quoted(name)}"
            if name in types
            else quoted(name)
            for name in names
        )
    )


PLUGIN = AdapterPlugin(
    adapter=SparkAdapter,  # type: ignore[arg-type]
    credentials=Credentials,
    include_path=str(Path(__file__).parent / "include"),
    dependencies=["spark"],
    project_name=f"dbt_{NAME}",
)
