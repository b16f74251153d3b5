"""The dbt package that ships with this Python package."""

import functools
import json
from pathlib import Path
from typing import Any

import jinja2

PARTS = ("dbt_project.yml", "macros", "models")


def package_dir() -> Path:
    """Inside the wheel, or beside the source in a checkout."""
    home = Path(__file__).resolve().parents[1]
    return (
        home / "dbt_package" if (home / "dbt_package").is_dir() else home.parents[1] / "dbt_project"
    )


def input_specs() -> dict[str, dict[str, str]]:
    """Each input's columns and their roles."""
    return _from_macro("input_specs")


def lasting_keys() -> dict[str, str]:
    """The column that each lasting table's rows are replaced by."""
    return {name: spec["key"] for name, spec in _from_macro("lasting_tables").items()}


@functools.cache
def _from_macro(name: str) -> Any:
    source = (package_dir() / "macros" / f"{name}.sql").read_text(encoding="utf-8")
    return json.loads(vars(jinja2.Template(source).module)[f"{name}_json"]())
