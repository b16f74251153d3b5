"""What runs the SQL of `churnhouse run`, and how a folder of results changes from one to the other."""

import contextlib
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import duckdb

from churnhouse.app.package import lasting_keys
from churnhouse.app.results import scan
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import literal

if TYPE_CHECKING:
    from churnhouse.app.spark.warehouse import Warehouse


@dataclass(frozen=True)
class Engine:
    name: str = "duckdb"
    memory: str | None = None
    master: str | None = None
    spark_schema: str | None = None
    conf: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.is_spark and (self.master or self.spark_schema or self.conf):
            raise ChurnhouseError("--master, --schema and --conf need --engine spark.")
        if not (self.schema.isidentifier() and self.schema.isascii()):
            raise ChurnhouseError("--schema takes only letters, digits and underscores.")

    @property
    def is_spark(self) -> bool:
        return self.name == "spark"

    @property
    def schema(self) -> str:
        return (self.spark_schema or "churn").lower() if self.is_spark else "main"

    def schema_of(self, table: str) -> str:
        return self.schema + "_churn_internal" * table.startswith("churn_int_")

    def warehouse(self, build: Path) -> "Warehouse":
        """Starts Spark, once. Unless it is set up otherwise, it keeps its catalog in `build`."""
        from churnhouse.app.spark.session import start

        with contextlib.chdir(build):
            return start(self.master, self.conf, self.memory)

    @classmethod
    def of_last_run(cls, database: duckdb.DuckDBPyConnection) -> Self:
        if not _has(database, "main", "churn_engine"):
            return cls()
        return cls(**json.loads(database.sql("from churn_engine").fetchall()[0][0]))


def take_over(engine: Engine, database: duckdb.DuckDBPyConnection, build: Path) -> None:
    """Gives `engine` the fits and the history, if the last run kept them elsewhere.

    The record of who has them changes last, so a run that is killed here starts over.
    """
    last, folder = Engine.of_last_run(database), build / "handover"
    if not (last.is_spark or engine.is_spark):
        return
    database.begin()
    if (last.name, last.schema) != (engine.name, engine.schema):
        warehouse = (engine if engine.is_spark else last).warehouse(build)
        for table, key in lasting_keys().items():
            parts, old, new = folder / table, last.schema_of(table), engine.schema_of(table)
            shutil.rmtree(parts, ignore_errors=True)
            if last.is_spark and warehouse.has(old, table):
                warehouse.export(warehouse.session.table(f"{old}.{table}"), parts)
            elif not last.is_spark and _has(database, old, table):
                parts.mkdir(parents=True)
                database.execute(f"copy {old}.{table} to {literal(parts / 'all.parquet')}")
            else:
                continue
            if engine.is_spark:
                warehouse.merge(new, table, warehouse.read(parts), key)
            else:
                database.execute(
                    f"create schema if not exists {new};"
                    f"create or replace table {new}.{table} as from {scan(parts)}"
                )
    # Properties, and the parameters of an address, may be secrets.
    address = engine.master and engine.master.partition(";")[0]
    record = {"name": engine.name, "master": address, "spark_schema": engine.spark_schema}
    database.execute("create or replace table churn_engine as select ?", [json.dumps(record)])
    database.commit()
    shutil.rmtree(folder, ignore_errors=True)


def _has(database: duckdb.DuckDBPyConnection, schema: str, table: str) -> bool:
    query = "from duckdb_tables() where schema_name = ? and table_name = ?"
    return bool(database.execute(query, [schema, table]).fetchall())
