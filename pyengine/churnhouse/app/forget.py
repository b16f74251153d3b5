"""`churnhouse forget`: removes customers from what outlives the inputs, and from the published files."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from churnhouse.app import atomic, results
from churnhouse.app.build import build_database, locked
from churnhouse.app.catalog import public_tables
from churnhouse.app.engine import Engine
from churnhouse.app.publish import publish
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import literal, quoted

# A column of ids, or a list of entries that have one, as the fits' held-out rows do.
_COLUMNS = """
    select database_name, schema_name, table_name, column_name
    from duckdb_columns() join duckdb_tables() using (database_name, schema_name, table_name)
    where (column_name = 'customer_id' or data_type like 'STRUCT(%customer_id VARCHAR%)[]')
        and (starts_with(table_name, 'churn_int_') or list_contains($public, table_name))
"""


def forget(ids: Sequence[str], out: Path, host_database: Path | None) -> str:
    """`host_database` is that of a dbt project. It is the user's, so only our tables are touched."""
    path = host_database or build_database(out)
    if not path.is_file():
        raise ChurnhouseError(
            f"There is no build database {path}. For a dbt project, give --database the path "
            "that is in profiles.yml."
        )
    listed = f"[{', '.join(map(literal, ids))}]"
    with locked(path, out) as database:
        engine = Engine.of_last_run(database)
        rows = _delete(database, listed, may_be_empty=engine.is_spark)
        if engine.is_spark:
            warehouse = engine.warehouse(path.parent)
            rows += warehouse.forget(engine.schema, public_tables().__contains__, ids)
            rows += warehouse.forget(engine.schema_of("churn_int_"), bool, ids)
        _republish(out, listed)
        if not host_database:
            _scrub(database, path)
    if not rows:
        return "No stored row has such an id. Ids are text, and must match exactly."
    return f"Removed {rows:,} stored rows, and rewrote the files in {out}."


def _delete(database: DuckDBPyConnection, ids: str, may_be_empty: bool) -> int:
    columns = database.execute(_COLUMNS, {"public": list(public_tables())}).fetchall()
    if not columns and not may_be_empty:
        raise ChurnhouseError(
            "That database has no Churnhouse tables. Give the one that dbt builds."
        )
    rows = 0
    database.begin()
    for *parts, column in columns:
        table, entries = ".".join(map(quoted, parts)), quoted(column)
        others = f"list_filter({entries}, lambda entry: entry.customer_id not in {ids})"
        statement = (
            f"delete from {table} where customer_id in {ids}"
            if column == "customer_id"
            else f"update {table} set {entries} = {others} where len({others}) < len({entries})"
        )
        rows += database.execute(statement).fetchall()[0][0]
    database.commit()
    return rows


def _republish(out: Path, ids: str) -> None:
    """From the published files: the build database may hold half of a run that failed."""
    results.remove_leftovers(out)  # a killed run's drafts still hold the customers
    with results.opened(out, scoring=True) as published:
        relations = {}
        for database, _, name, columns, *_ in published.sql("show all tables").fetchall():
            kept = f"customer_id not in {ids}" if "customer_id" in columns else "true"
            relations[name] = f"(from {database}.main.{quoted(name)} where {kept})"
        publish(published, relations, out.resolve())


def _scrub(database: DuckDBPyConnection, path: Path) -> None:
    """Deleted rows stay in a DuckDB file's free blocks, so the rest is copied to a new file."""
    for folder in ("inputs", "logs", "target", f"{path.name}.tmp"):
        shutil.rmtree(path.parent / folder, ignore_errors=True)
    database.execute("checkpoint")
    with atomic.writing(path) as draft:
        database.execute(
            f"attach {literal(draft)} as fresh; copy from database {quoted(path.stem)} to fresh;"
            "checkpoint fresh; detach fresh"
        )
