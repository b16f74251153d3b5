"""Copies the public tables to the files that people and BI tools open.

They are separate from the build database because DuckDB's lock works both ways: an open client
would fail the run. Everything is written aside first, then renamed into place.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from churnhouse.app import atomic
from churnhouse.app.catalog import public_tables
from churnhouse.app.report import write_report
from churnhouse.app.results import (
    ASIDE,
    PARQUET,
    PARTS_MARK,
    REPORT,
    SCORING_FILE,
    SERVING_FILE,
    remove_leftovers,
    scan,
)
from churnhouse.app.summary import summarise
from churnhouse.fitting.examples import Relation
from churnhouse.fitting.progress import say
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import literal, quoted

_MARK = "churnhouse"
"""A key in the footer of our Parquet files. No file without it is ever removed."""


def publish_run(session: Any, settings: Relation, tables: Relation) -> pa.Table:
    """What the last dbt model does. `tables` is churn_int_public_tables."""
    folder = Path(settings.to_arrow_table()["publish_dir"][0].as_py()).resolve()
    relations = {row["table_name"]: row["relation"] for row in tables.to_arrow_table().to_pylist()}
    folder.mkdir(parents=True, exist_ok=True)
    remove_leftovers(folder)
    if hasattr(session, "cursor"):  # DuckDB, inside a wrapper of dbt's
        # A transaction can write to one database only, and dbt has begun one on `session`.
        with session.cursor() as cursor:
            _refuse_to_replace_a_source(cursor, folder)
            summary = publish(cursor, relations, folder)
    else:
        from churnhouse.app.spark.exports import exported

        with exported(session, relations, folder) as (cursor, small, large):
            summary = publish(cursor, small, folder, large)
    say(summary)
    return pa.table({"folder": [str(folder)], "summary": [summary]})


def _refuse_to_replace_a_source(cursor: DuckDBPyConnection, folder: Path) -> None:
    for (path,) in cursor.sql("select path from duckdb_databases() where not readonly").fetchall():
        if path and Path(path).resolve() in (folder / SERVING_FILE, folder / SCORING_FILE):
            raise ChurnhouseError(
                f"Publishing would replace {path}, which dbt builds in. Set churn_publish_dir to "
                "another folder."
            )


def publish(
    cursor: DuckDBPyConnection,
    relations: Mapping[str, str],
    folder: Path,
    large: Sequence[Path] = (),
) -> str:
    """Replaces the files in `folder`, and returns the summary.

    `relations` gives each table's source. Those that aren't public go to the scoring file.
    `large` are folders of Parquet parts, named for their tables, which are only moved.
    """
    public = {name: source for name, source in relations.items() if name in public_tables()}
    internal = {name: source for name, source in relations.items() if name not in public}
    for parts in large:
        cursor.execute(f"create temp view {quoted(parts.stem)} as from {scan(parts)}")
    with tempfile.TemporaryDirectory(dir=folder, prefix=ASIDE) as name:
        aside = Path(name)
        with _new_database(cursor, aside / SCORING_FILE):
            _copy(cursor, internal)
        with _new_database(cursor, aside / SERVING_FILE):
            _copy(cursor, public)
            write_report(cursor, aside / REPORT)
            summary = summarise(cursor, folder)
        (aside / PARQUET).mkdir()
        for table, source in public.items():
            file = literal(aside / PARQUET / f"{table}.parquet")
            cursor.execute(f"copy (from {source}) to {file} (kv_metadata {{{_MARK}: 'table'}})")
        for parts in large:
            (parts / PARTS_MARK).touch()
            parts.rename(aside / PARQUET / parts.name)
        _move_in(aside, folder)
    return summary


@contextlib.contextmanager
def _new_database(cursor: DuckDBPyConnection, path: Path) -> Iterator[None]:
    """Within the block, bare names belong to a new file."""
    ((home,),) = cursor.execute("select current_database()").fetchall()
    # DuckDB 1.x clients cannot open the newer default format, which is faster to write.
    options = "(storage_version 'v1.0.0')" if path.name == SERVING_FILE else ""
    cursor.execute(f"attach {literal(path)} as churn_draft {options}")
    try:
        cursor.execute("use churn_draft")
        yield
        # Detaching would swallow an error here, and leave the rows in a log that isn't published.
        cursor.execute("checkpoint churn_draft")
    finally:
        cursor.execute(f"use {quoted(home)}; detach churn_draft")


def _copy(cursor: DuckDBPyConnection, relations: Mapping[str, str]) -> None:
    statements = []
    for name, source in relations.items():
        statements.append(f"create table {quoted(name)} as from {source}")
        if table := public_tables().get(name):
            columns = cursor.sql(f"from {source}").columns
            statements += table.comments(quoted(name), columns)
    cursor.execute(";".join(statements))


def _move_in(aside: Path, folder: Path) -> None:
    for path in aside.rglob("*"):
        atomic.flush(path)
    for name in (SCORING_FILE, SERVING_FILE):
        # A client that wrote to the old file left this, and DuckDB would replay it on the new one.
        (folder / f"{name}.wal").unlink(missing_ok=True)
        atomic.replace(aside / name, folder / name)
    _move_parquet(aside / PARQUET, folder / PARQUET)
    atomic.replace(aside / REPORT, folder / REPORT)
    atomic.flush(folder)


def _move_parquet(draft: Path, target: Path) -> None:
    """The whole folder at once; or file by file, if it is shared or the system can't swap."""
    target.mkdir(exist_ok=True)
    present = set(target.iterdir())
    ours = set(filter(_is_ours, present))
    shutil.copymode(target, draft)
    if ours == present and not target.is_symlink() and atomic.exchange(draft, target):
        return
    for path in list(draft.iterdir()):
        old = target / path.name
        if old.exists() and (old.is_dir() or path.is_dir()):  # one rename cannot replace these
            old.rename(draft.with_name(f"old-{path.name}"))
        atomic.replace(path, old)
        ours.discard(old)
    for stale in ours:
        (shutil.rmtree if stale.is_dir() else Path.unlink)(stale)
    atomic.flush(target)


def _is_ours(path: Path) -> bool:
    if path.is_dir():
        return (path / PARTS_MARK).exists()
    try:
        return _MARK.encode() in (pq.read_metadata(path).metadata or {})
    except (OSError, pa.ArrowInvalid):
        return False
