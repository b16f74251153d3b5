"""Copies the public tables to the files that BI tools open.

They are separate from the build database because DuckDB's lock works both ways: an open client
would fail the run. Everything is written aside first, then renamed into place.
"""

import tempfile
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from churnhouse.app.summary import summarise
from churnhouse.fitting.progress import say
from churnhouse_udfs.sql import literal, quoted

SERVING_FILE = "churn.duckdb"


def publish(
    session: DuckDBPyConnection, settings: DuckDBPyRelation, tables: DuckDBPyRelation
) -> pa.Table:
    folder = Path(settings.select("publish_dir").fetchall()[0][0]).resolve()
    relations = dict(tables.fetchall())
    (folder / "parquet").mkdir(parents=True, exist_ok=True)
    # A transaction can write to one database only, and dbt has begun one on `session`.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".publishing-") as aside:
        with session.cursor() as cursor:
            written = _write(cursor, relations, Path(aside))
            summary = summarise(cursor, relations, folder / SERVING_FILE)
        for path in written:
            path.replace(folder / path.relative_to(aside))
    say(summary)
    return pa.table({"folder": [str(folder)], "summary": [summary]})


def _write(cursor: DuckDBPyConnection, relations: dict[str, str], folder: Path) -> list[Path]:
    (folder / "parquet").mkdir()
    files = [folder / "parquet" / f"{name}.parquet" for name in relations]
    # DuckDB 1.x clients cannot open the newer default format.
    serving = literal(folder / SERVING_FILE)
    cursor.execute(f"attach {serving} as churn_serving (storage_version 'v1.0.0')")
    try:
        for (name, relation), file in zip(relations.items(), files, strict=True):
            cursor.execute(f"create table churn_serving.main.{quoted(name)} as from {relation}")
            cursor.execute(f"copy (from {relation}) to {literal(file)} (format parquet)")
    finally:
        cursor.execute("detach churn_serving")
    return [*files, folder / SERVING_FILE]
