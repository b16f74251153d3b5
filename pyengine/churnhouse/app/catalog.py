"""The public tables' descriptions and keys, read from the YAML files that dbt reads."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import yaml

from churnhouse.app.package import package_dir
from churnhouse_udfs.sql import literal, quoted

_KEY_TEST = "churnhouse.churn_unique_key"


@dataclass(frozen=True)
class Table:
    description: str
    key: tuple[str, ...]
    columns: dict[str, str]
    """Each column's description."""

    def comments(self, relation: str, columns: Iterable[str]) -> list[str]:
        """Statements that describe `relation`, for DuckDB and PostgreSQL alike."""
        return [f"comment on table {relation} is {literal(self.description)}"] + [
            f"comment on column {relation}.{quoted(name)} is {literal(self.columns[name])}"
            for name in columns
            if name in self.columns
        ]


@functools.cache
def public_tables() -> dict[str, Table]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return {
        model["name"]: Table(
            model["description"].strip(),
            next(
                tuple(test[_KEY_TEST]["arguments"]["columns"])
                for test in model["data_tests"]
                if _KEY_TEST in test
            ),
            {column["name"]: column["description"].strip() for column in model["columns"]},
        )
        for path in sorted((package_dir() / "models").glob("*/_*.yml"))
        for model in yaml.load(path.read_bytes(), loader)["models"]
        if not model["name"].startswith("churn_int_")
    }
