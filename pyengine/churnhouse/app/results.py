"""A folder of published results: its layout, how to find it, and how to read it."""

import contextlib
import glob
import shutil
from collections.abc import Iterator
from pathlib import Path

import duckdb
import yaml

from churnhouse_udfs.errors import ChurnhouseError, Failure, is_locked
from churnhouse_udfs.sql import literal, quoted

SERVING_FILE, PARQUET, REPORT = "churn.duckdb", "parquet", "report.html"
SCORING_FILE = "scoring.duckdb"
"""Today's fits and model inputs, so that `churnhouse sql` never locks the build database."""
BUILD, ASIDE = "build", ".publishing-"
PARTS_MARK = "_churnhouse"
"""A file in each folder of Parquet parts, which is how a table too large for churn.duckdb is published."""
UNTRAINED = """(status = 'skipped' or status = 'failed'
    and trained_at >= all (select trained_at from churn_models where is_champion))"""
"""The rows of churn_models for models that were wanted, and have no fit today."""


def find(folder: Path) -> Path:
    """`folder`, or where the dbt project in it publishes."""
    if (folder / SERVING_FILE).is_file():
        return folder
    found = [place for place in _publish_dirs(folder) if (place / SERVING_FILE).is_file()]
    if len(found) > 1:
        names = " or ".join(map(str, found))
        raise ChurnhouseError(f"This project has several targets. Give --out {names}.")
    if not found:
        raise ChurnhouseError(
            f"There are no results in {folder.resolve()}. After a run, give --out the folder that "
            f"holds {SERVING_FILE}: the --out of `churnhouse run`, or churn_publish_dir in dbt."
        )
    return found[0]


def _publish_dirs(project: Path) -> list[Path]:
    try:
        variables = yaml.safe_load((project / "dbt_project.yml").read_bytes()).get("vars") or {}
    except (FileNotFoundError, NotADirectoryError, yaml.YAMLError):
        return []
    named = (variables | (variables.get("churnhouse") or {})).get("churn_publish_dir")
    return [project / str(named)] if named else sorted(project.glob("churn_results/*"))


@contextlib.contextmanager
def opened(folder: Path, *, scoring: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """The published tables, read-only and by their bare names. A run may replace them meanwhile."""
    files = {"churn": SERVING_FILE} | ({"scoring": SCORING_FILE} if scoring else {})
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        for name, file in files.items():
            try:
                database.execute(
                    f"attach {literal((folder / file).resolve())} as {name} (read_only)"
                )
            except duckdb.Error as error:
                advice = (
                    "A client has opened it for writing. Close it, or make its connection read-only."
                    if is_locked(error)
                    else f"The next run writes it again. {error}"
                )
                raise Failure(f"{folder / file} cannot be read. {advice}") from error
        for parts in (folder / PARQUET).resolve().glob(f"*.parquet/{PARTS_MARK}"):
            database.execute(
                f"create view {quoted(parts.parent.stem)} as from {scan(parts.parent)}"
            )
        database.execute(f"set search_path = '{','.join(['memory', *files])}'")
        yield database


def remove_leftovers(folder: Path) -> None:
    """What a killed run was writing."""
    for path in folder.glob(f"{ASIDE}*"):
        shutil.rmtree(path, ignore_errors=True)


def scan(parts: Path) -> str:
    """A folder of Parquet parts, as DuckDB reads it."""
    pattern = literal(f"{glob.escape(str(parts))}/*.parquet")
    return f"read_parquet({pattern}, hive_partitioning = false)"
