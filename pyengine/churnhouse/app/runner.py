"""`churnhouse run`: the same `dbt run`, in a small project kept under DIR/build."""

import contextlib
import json
import logging
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import duckdb
import yaml

from churnhouse.app import atomic
from churnhouse.app.build import build_database, limit_memory, locked
from churnhouse.app.engine import Engine, take_over
from churnhouse.app.files.staging import SCHEMA, Inputs, stage
from churnhouse.app.package import PARTS, package_dir
from churnhouse.app.results import remove_leftovers
from churnhouse.app.scaffold import TEMPLATES
from churnhouse.fitting.interrupts import ending_on_interrupt
from churnhouse_udfs.errors import PREFIX, ChurnhouseError, Failure

_PROJECT = {
    "name": "churnhouse_run",
    "config-version": 2,
    "profile": "churnhouse",
    "flags": {"send_anonymous_usage_stats": False},
}


_DUCKDB = Engine()


def run(
    inputs: Inputs,
    settings: Mapping[str, Any],
    out: Path,
    show: Callable[[str], None] = print,
    engine: Engine = _DUCKDB,
) -> None:
    path = build_database(out)
    build = path.parent
    build.mkdir(parents=True, exist_ok=True)
    with locked(path, out) as database:
        limit_memory(database, engine.memory)
        # First, since a killed run's leftovers may be what fills the disk.
        remove_leftovers(out)
        for leftover in (build / "inputs", Path(f"{path}.tmp"), *build.glob(f"{atomic.ASIDE}*")):
            shutil.rmtree(leftover, ignore_errors=True)
        database.execute(f"drop schema if exists {SCHEMA} cascade")
        relations = _stage(inputs, database, build, engine)
        take_over(engine, database, build)
        _write_project(build, engine)
        values = {name: _as_text(value) for name, value in settings.items()}
        variables = {
            f"churn_{k}": v for k, v in (values | relations | {"publish_dir": ".."}).items()
        }
        with contextlib.chdir(build), ending_on_interrupt():  # again, since Spark takes Ctrl-C over
            _dbt_run(variables, build, show)


def _stage(
    inputs: Inputs, database: duckdb.DuckDBPyConnection, build: Path, engine: Engine
) -> dict[str, str]:
    if not engine.is_spark:
        return stage(inputs, database, build / "inputs")
    warehouse = engine.warehouse(build)
    from churnhouse.app.spark import inputs as on_spark

    schema = engine.schema_of("churn_int_input")
    return on_spark.stage(inputs, database, build / "inputs", warehouse, schema)


def _write_project(build: Path, engine: Engine) -> None:
    (build / "dbt_project.yml").write_text(yaml.safe_dump(_PROJECT), encoding="utf-8")
    profiles = yaml.safe_load((TEMPLATES / "profiles.yml").read_bytes())
    if engine.is_spark:  # dbt finds the session already started
        profiles["churnhouse"]["target"] = "spark"
        profiles["churnhouse"]["outputs"]["spark"]["schema"] = engine.schema
    (build / "profiles.yml").write_text(yaml.safe_dump(profiles), encoding="utf-8")
    installed = build / "dbt_packages" / "churnhouse"
    shutil.rmtree(installed, ignore_errors=True)
    installed.mkdir(parents=True)
    for part in PARTS:
        source = package_dir() / part
        (shutil.copytree if source.is_dir() else shutil.copy2)(source, installed / part)


def _as_text(value: Any) -> Any:
    """dbt renders a var that is a string, so braces must be quoted to stay text."""
    if isinstance(value, str) and "{" in value:
        return "{{ " + json.dumps(value, ensure_ascii=False) + " }}"
    return value


def _dbt_run(variables: Mapping[str, Any], build: Path, show: Callable[[str], None]) -> None:
    # These take a second to import, which a refused file shouldn't wait for.
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    def relay(event: Any) -> None:
        if event.info.name == "Note" and event.info.msg.startswith(PREFIX):
            show(event.info.msg.removeprefix(PREFIX))

    logging.raiseExceptions = False  # on a full disk, each line of the log would print a traceback
    result = dbtRunner(callbacks=[relay]).invoke(
        [
            *("run", "--project-dir", ".", "--profiles-dir", "."),
            *("--log-level", "none", "--log-level-file", "info", "--no-write-json"),
            *("--vars", yaml.safe_dump(variables)),
        ]
    )
    DuckDBConnectionManager.close_all_connections()  # dbt would keep the lock until exit
    if result.success:
        return
    nodes: Any = result.result or []
    errors = [node.message for node in nodes if node.status == "error"] or [str(result.exception)]
    # dbt wraps our message in its own, indents it, and adds the chain of macros.
    if ours := re.search(f"{PREFIX}(.*?)(?=\n\\s*> in macro|\n\\s*At:|$)", errors[0], re.S):
        raise ChurnhouseError(ours[1].strip())
    if any("No space left" in error for error in errors):
        raise Failure(f"The disk that holds {build.parent} is full. Free some space and run again.")
    if any("Out of Memory" in error or "OutOfMemory" in error for error in errors):
        raise Failure(
            f"The engine ran out of memory. Give it more with --memory. {errors[0][:400]}"
        )
    raise Failure(f"{errors[0][:3000]}\nThe log is {build / 'logs' / 'dbt.log'}.")
