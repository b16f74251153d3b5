"""`churnhouse doctor`: tries each part of the install, and says how to mend what fails."""

import importlib
import importlib.metadata
import os
import platform
from collections.abc import Callable, Iterator
from pathlib import Path

from churnhouse.app.catalog import public_tables
from churnhouse.app.package import package_dir
from churnhouse_udfs import __version__
from churnhouse_udfs.errors import PREFIX, ChurnhouseError

PLUGIN = "churnhouse_udfs.plugin"


def examine(project: Path) -> Iterator[tuple[bool, str]]:
    """Whether each check passed, and its line."""
    checks: dict[str, Callable[[], str]] = {
        "Churnhouse": _package,
        "dbt": lambda: _versions("dbt-core", "dbt-duckdb", "duckdb"),
        "Plugin": _plugin,
        "Training": lambda: _imported("jax", "numba", "sklearn", "xgboost"),
        "Scoring": _scoring,
        "GPU": _gpu,
        "PostgreSQL": _postgres,
    }
    if (project / "dbt_project.yml").is_file():
        checks["This project"] = lambda: _profile(project)
    for name, check in checks.items():
        try:
            yield True, f"ok      {name:<14}{check()}"
        except ChurnhouseError as error:
            yield False, f"FAILED  {name:<14}{str(error).removeprefix(PREFIX)}"
        except Exception as error:  # a broken library can raise anything
            yield False, f"FAILED  {name:<14}{error!r}. Install Churnhouse into a new environment."


def _package() -> str:
    tables, python = len(public_tables()), platform.python_version()
    if not tables:
        raise ChurnhouseError(f"{package_dir()} has no models. Install Churnhouse again.")
    return f"{__version__} on Python {python}, with {tables} public tables in {package_dir()}"


def _versions(*packages: str) -> str:
    return ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)


def _imported(*modules: str) -> str:
    return ", ".join(f"{name} {importlib.import_module(name).__version__}" for name in modules)


def _plugin() -> str:
    import duckdb
    from dbt.adapters.duckdb.plugins import BasePlugin

    with duckdb.connect() as database:
        BasePlugin.create(PLUGIN).configure_connection(database)
        database.execute("select churn_version()").fetchall()
    return f"dbt loads {PLUGIN}, and its SQL functions answer"


def _scoring() -> str:
    builds = importlib.metadata.packages_distributions().get("onnxruntime", [])
    if len(set(builds)) > 1:
        raise ChurnhouseError(
            f"{' and '.join(builds)} overwrite each other. Uninstall both, then install one."
        )
    import numpy as np

    from churnhouse_udfs.sessions import Session, probe_graph

    Session(probe_graph()).run({"x": np.ones((2, 2), np.float32)})
    return f"{_imported('onnxruntime')} ran a graph on the CPU"


def _gpu() -> str:
    from churnhouse_udfs.sessions import cuda_problem

    if problem := cuda_problem():
        cause = problem.removeprefix("device is cuda, but ").partition(". Set device")[0]
        return f"not used, since {cause}; scoring runs on the CPU (see docs/gpu.md)"
    return "a graph ran on CUDA, so scoring will use it"


def _postgres() -> str:
    try:
        return _imported("adbc_driver_postgresql")
    except ModuleNotFoundError:
        return "not installed; only `churnhouse publish` to PostgreSQL needs the extra `postgres`"


def _profile(project: Path) -> str:
    """Where dbt looks for profiles.yml, in its order."""
    folders = [os.environ.get("DBT_PROFILES_DIR"), project, Path.home() / ".dbt"]
    for path in (Path(folder) / "profiles.yml" for folder in folders if folder):
        if path.is_file() and PLUGIN in path.read_text(encoding="utf-8"):
            return f"{path} lists the plugin"
        if path.is_file():
            raise ChurnhouseError(
                f"{path} needs this in its target: plugins: [{{module: {PLUGIN}}}]"
            )
    raise ChurnhouseError("There is no profiles.yml. `churnhouse init FOLDER` writes an example.")
