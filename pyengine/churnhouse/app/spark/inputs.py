"""Makes each input of the command line a view in Spark's catalog."""

from pathlib import Path

import duckdb
import polars as pl
from pyspark.errors import AnalysisException

from churnhouse.app.files.formats import parquet_schema
from churnhouse.app.files.staging import Inputs, Source, sources
from churnhouse.app.spark.warehouse import Warehouse, address, quoted
from churnhouse_udfs import sql
from churnhouse_udfs.errors import ChurnhouseError


def stage(
    inputs: Inputs,
    database: duckdb.DuckDBPyConnection,
    folder: Path,
    warehouse: Warehouse,
    schema: str,
) -> dict[str, str]:
    """Returns the relation of each input."""

    def columns(table: str) -> list[str]:
        try:
            return warehouse.session.table(_table(table)).columns
        except AnalysisException as error:
            raise ChurnhouseError(f"Spark's catalog has no table {table}.") from error

    for name, source in sources(inputs, database, folder, columns).items():
        if source.table:
            origin = _table(source.table)
        else:
            source = _gathered(source, database, folder / name)
            origin = f"parquet.{quoted(address(folder / name))}"
        warehouse.view(schema, f"churn_int_input_{name}", f"{source.select(quoted)} from {origin}")
    return {name: f"{schema}.churn_int_input_{name}" for name in inputs.files}


def _table(name: str) -> str:
    return ".".join(map(quoted, name.split(".")))


def _gathered(source: Source, database: duckdb.DuckDBPyConnection, folder: Path) -> Source:
    """Links the files into one folder; or copies them, if they have types that Spark can't read."""
    folder.mkdir()
    casts = [
        f"cast({sql.quoted(ours)} as {cast}) as {sql.quoted(ours)}"
        for theirs, kind in parquet_schema(source.paths[0]).items()
        if (ours := source.columns.get(theirs) if source.columns else theirs)
        and (cast := _readable(kind))
    ]
    if casts:
        query = f"select * replace ({', '.join(casts)}) from ({source.duckdb_query})"
        database.execute(f"copy ({query}) to {sql.literal(folder / 'all.parquet')}")
        return Source([])
    for number, path in enumerate(source.paths):
        (folder / f"{number}.parquet").symlink_to(path.resolve())
    return source


def _readable(kind: pl.DataType) -> str | None:
    if isinstance(kind, pl.Datetime) and kind.time_unit == "ns":
        return "timestamptz" if kind.time_zone else "timestamp"
    return "varchar" if kind in (pl.Time, pl.Null) else None
