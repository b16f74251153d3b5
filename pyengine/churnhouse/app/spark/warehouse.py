"""Tables in Spark's catalog that a failure never destroys.

A Parquet table cannot be replaced in one step. So each name is a view of a numbered version, in a
schema beside it. A new version is written whole, then the view is switched, then the old one goes.
A version enters the catalog only once it is written, so the highest is always the right one.
"""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, functions

from churnhouse_udfs import on_spark
from churnhouse_udfs.errors import Failure

STORE, DRAFT, FITS = "_store", "__draft", "churn_int_fits"


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def address(path: Path) -> str:
    """For a reader, which takes it as a pattern."""
    return "file:" + re.sub(r"([*?\[\]{}\\])", r"\\\1", path.as_posix())


class Warehouse:
    def __init__(self, session: SparkSession, fits: Path) -> None:
        self.session, self._fits = session, fits
        self._versions: dict[str, dict[str, int]] = {}
        self._lock = threading.RLock()
        on_spark.register(session, str(fits))

    def tables(self, schema: str) -> dict[str, int]:
        """Each table's version. The first look finishes any switch that was cut short."""
        with self._lock:
            if schema not in self._versions:
                self._versions[schema] = dict(self._recover(schema))
                if FITS in self._versions[schema]:
                    self._share_fits(schema)
            return self._versions[schema]

    def has(self, schema: str, name: str) -> bool:
        return name in self.tables(schema)

    def replace(self, schema: str, name: str, rows: DataFrame) -> None:
        versions = self.tables(schema)
        old = versions.get(name, 0)
        rows.write.saveAsTable(_version(schema, name, old + 1), "parquet", "overwrite")
        versions[name] = old + 1
        self._point(schema, name, f"select * from {_version(schema, name, old + 1)}")
        self._drop(schema, name, old)
        if name == FITS:
            self._share_fits(schema)

    def merge(self, schema: str, name: str, rows: DataFrame, key: str) -> None:
        """`rows` replace those that share their `key`. Stored columns that they lack are dropped."""
        if not self.has(schema, name):
            self.replace(schema, name, rows)
            return
        # They are read twice, and may have been slow to work out.
        draft = f"{quoted(schema + STORE)}.{quoted(name + DRAFT)}"
        rows.write.saveAsTable(draft, "parquet", "overwrite")
        new = self.session.table(draft)
        if not new.isEmpty():
            stored = self.session.table(_version(schema, name, self.tables(schema)[name]))
            kept = stored.join(new.select(key).distinct(), key, "anti")
            whole = new.unionByName(kept, allowMissingColumns=True)
            self.replace(schema, name, whole.select(*map(quoted, new.columns)))
        self.session.sql(f"drop table {draft}")

    def forget(self, schema: str, is_ours: Callable[[str], bool], ids: Sequence[str]) -> int:
        """Rewrites each table that names one of `ids`. Returns how many rows did."""
        removed = 0
        for name in filter(is_ours, list(self.tables(schema))):
            rows = self.session.table(f"{quoted(schema)}.{quoted(name)}")
            if name == FITS:
                others = functions.filter("held_out", lambda own: ~own.customer_id.isin(*ids))
                is_hit = functions.size(others) < functions.size("held_out")
                rest = rows.withColumn("held_out", others)
            elif "customer_id" in rows.columns:
                is_hit = rows.customer_id.isin(*ids).eqNullSafe(True)
                rest = rows.where(~is_hit)
            else:
                continue
            if hits := rows.where(is_hit).count():
                self.replace(schema, name, rest)
                removed += hits
        return removed

    def view(self, schema: str, name: str, query: str) -> None:
        old = self.tables(schema).pop(name, 0)
        self._point(schema, name, query)
        self._drop(schema, name, old)

    def read(self, parts: Path) -> DataFrame:
        return self.session.read.parquet(address(parts))

    def export(self, rows: DataFrame, parts: Path) -> None:
        """The executors write the files."""
        rows.write.parquet(f"file:{parts.as_posix()}", "overwrite")
        if not any(parts.glob("*.parquet")):
            raise Failure(
                f"What Spark wrote to {parts} did not arrive here. The folder of the results must "
                "be on a disk that this machine and all workers share, under one path."
            )

    def _point(self, schema: str, name: str, query: str) -> None:
        view = f"{quoted(schema)}.{quoted(name)}"
        # `create or replace` drops the view first, and its grants with it.
        verb = "alter" if self.session.catalog.tableExists(view) else "create"
        self.session.sql(f"{verb} view {view} as {query}")

    def _drop(self, schema: str, name: str, number: int) -> None:
        if number:
            self.session.sql(f"drop table {_version(schema, name, number)}")

    def _recover(self, schema: str) -> Iterator[tuple[str, int]]:
        for own in (schema, schema + STORE):
            self.session.sql(f"create schema if not exists {quoted(own)}")
        views, found = self._listed(schema), dict[str, list[int]]()
        for table in self._listed(schema + STORE):
            if match := re.fullmatch(r"(.+)__(\d+)", table):
                found.setdefault(match[1], []).append(int(match[2]))
            elif table.endswith(DRAFT):
                self.session.sql(f"drop table {quoted(schema + STORE)}.{quoted(table)}")
        for name, numbers in found.items():
            *older, newest = sorted(numbers)
            if older or name not in views:
                self._point(schema, name, f"select * from {_version(schema, name, newest)}")
            for number in older:
                self._drop(schema, name, number)
            yield name, newest

    def _listed(self, schema: str) -> set[str]:
        rows = self.session.sql(f"show tables in {quoted(schema)}").collect()
        return {row.tableName for row in rows}

    def _share_fits(self, schema: str) -> None:
        fits = self.session.table(f"{quoted(schema)}.{FITS}").where("graph is not null")
        needed = fits.select("model_id", "encoding", "guide", "graph", "gradient_graph")
        self.export(needed, self._fits)


def _version(schema: str, name: str, number: int) -> str:
    return f"{quoted(schema + STORE)}.{quoted(f'{name}__{number}')}"
