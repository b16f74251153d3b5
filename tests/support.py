"""Runs the product on small made-up businesses."""

import datetime
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from churnhouse.app import runner
from churnhouse.app.engine import Engine
from churnhouse.app.files.staging import Inputs

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
START = datetime.date(2023, 1, 1)
INTERNAL = "main_churn_internal"


def day(number):
    return None if number is None else START + datetime.timedelta(int(number))


def table(columns, *rows):
    return pl.DataFrame(list(rows), schema=columns.split(), orient="row", infer_schema_length=None)


@dataclass
class Results:
    out: Path
    printed: str = ""

    def frame(self, query, file="churn.duckdb"):
        with duckdb.connect(self.out / file, read_only=True) as database:
            return database.sql(query).pl()

    def rows(self, query):
        return self.frame(query).rows()

    def value(self, query):
        return self.frame(query).item()

    def internal(self, query):
        """Queries the build database; `_.name` stands for an internal table."""
        return self.frame(query.replace("_.", f"{INTERNAL}.churn_int_"), "build/build.duckdb")

    def report(self):
        return self.out / "report.html"

    def findings(self):
        query = "select check_name, input, column_name, row_count from churn_data_quality"
        return {row[:3]: row[3] for row in self.rows(query)}

    def everything(self, *, but=()):
        """Every public table, sorted, without the clock times."""
        names = [name for (name,) in self.rows("select name from (show tables)") if name not in but]
        return {
            name: self.frame(f"from {name} order by all").drop("trained_at", strict=False).rows()
            for name in names
        }


def analyse(folder, settings=None, engine=None, **inputs):
    """`churnhouse run` in this process. An input is a path or a data frame."""
    folder.mkdir(exist_ok=True, parents=True)
    files = {}
    for name, given in inputs.items():
        path = given if isinstance(given, Path | str) else folder / f"{name}.parquet"
        if path is not given:
            given.write_parquet(path)
        files[name] = [str(path)]
    settings, printed = settings or {}, []
    measures = settings.get("measures", [])
    inputs = Inputs(files, measures=measures)
    runner.run(inputs, settings, folder / "out", printed.append, engine or Engine())
    return Results(folder / "out", "\n".join(printed))


def command(program, *arguments, cwd=None, **environment):
    """Runs a program of this virtual environment."""
    return subprocess.run(
        [Path(sys.executable).parent / program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def documented_queries(page):
    return re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


def random_log(seed, customers=150, days=400):
    """Customers who come at their own pace, for a while. Ids are c0, c1, …"""
    rng = np.random.default_rng(seed)
    rows = []
    for customer in range(customers):
        first, pace = rng.integers(days - 20), rng.choice([0.015, 0.05, 0.2])
        span = np.arange(first, min(days, first + 1 + rng.exponential(200)), dtype=int)
        for number in span[(rng.random(len(span)) < pace) | (span == first)]:
            kind = str(rng.choice(["order", "visit"]))
            rows.append((f"c{customer}", day(number), kind, float(rng.integers(1, 90))))
    return table("customer_id occurred_at event_type amount", *rows)


def active_days(events):
    """Each customer's set of day numbers."""
    result = {}
    for customer, date in events.select("customer_id", "occurred_at").rows():
        result.setdefault(customer, set()).add((date - START).days)
    return result


def demo(customers, scenario="activity", seed=0):
    from churnhouse.demo.tables import blocks

    (block,) = blocks(customers, scenario, seed)
    return {name: pl.from_arrow(rows) for name, rows in block.items()}


def random_lifetimes(seed, rows=400, late_share=0.3):
    """Whole durations, so with ties; censoring; late entry; and two features that matter."""
    rng = np.random.default_rng(seed)
    x, group = rng.normal(size=rows).round(2), rng.choice(["a", "b", "c"], rows)
    leaves = np.ceil(rng.exponential(12 * np.exp(-0.7 * x - 0.5 * (group == "a"))))
    seen = rng.integers(1, 40, rows)
    entry = (rng.random(rows) < late_share) * rng.integers(1, 8, rows)
    columns = {"duration": np.minimum(leaves, seen), "churned": leaves <= seen, "entry": entry}
    frame = pl.DataFrame(columns | {"x": x, "kind": group, "noise": rng.normal(size=rows)})
    return frame.filter(pl.col("entry") < pl.col("duration"))
