"""The build database, which holds the fits and the history. One process has it at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import yaml

from churnhouse.app.results import BUILD, SERVING_FILE
from churnhouse.app.scaffold import TEMPLATES
from churnhouse_udfs.errors import ChurnhouseError, Failure, in_use, is_locked
from churnhouse_udfs.sql import literal

MEMORY_PER_CORE = 2_000_000_000


def _target() -> dict[str, Any]:
    profile = yaml.safe_load((TEMPLATES / "profiles.yml").read_bytes())
    return profile["churnhouse"]["outputs"]["local"]


def build_database(out: Path) -> Path:
    """Where `churnhouse run` keeps it."""
    return out.resolve() / BUILD / _target()["path"]


def limit_memory(database: duckdb.DuckDBPyConnection, limit: str | None) -> None:
    """Beyond it DuckDB spills to disk. Its own default leaves no room for training and scoring."""
    if limit is None:
        ((most, cores),) = database.sql(
            "select parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
        ).fetchall()
        limit = f"{min(most * 2 // 3, MEMORY_PER_CORE * max(cores, 2))}B"
    try:
        database.execute(f"set memory_limit = {literal(limit)}")
    except duckdb.Error as error:
        raise ChurnhouseError(f"--memory is {limit}, but it must be a size such as 8GB.") from error


@contextlib.contextmanager
def locked(path: Path, out: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Holding it keeps a second run out. dbt shares it, so the options must be the profile's."""
    try:
        database = duckdb.connect(path, config=_target()["config_options"])
    except duckdb.Error as error:
        if is_locked(error):
            raise Failure(in_use(path, out.resolve() / SERVING_FILE, error)) from error
        raise Failure(
            f"{path} cannot be opened: {error}\nIf that says it is damaged, restore it from a "
            "backup; or move it away to start again, without the fits and the history."
        ) from error
    with database:
        yield database
