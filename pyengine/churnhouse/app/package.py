"""The dbt package that ships with this Python package."""

import functools
import json
from pathlib import Path

import jinja2

PARTS = ("dbt_project.yml", "macros", "models")


def package_dir() -> Path:
    """Inside the wheel, or beside the source in a checkout."""
    home = Path(__file__).resolve().parents[1]
    return (
        home / "dbt_package" if (home / "dbt_package").is_dir() else home.parents[1] / "dbt_project"
    )


@functools.cache
def input_specs() -> dict[str, dict[str, str]]:
    """Each input's columns and their roles, as the macros define them."""
    source = (package_dir() / "macros" / "input_specs.sql").read_text(encoding="utf-8")
    return json.loads(vars(jinja2.Template(source).module)["input_specs_json"]())
