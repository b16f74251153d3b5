"""Runs the product's commands as whole processes, and measures them."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb

from churnhouse.demo import tables

CUSTOMERS_PER_MILLION = 9100


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:,.1f} s, {self.gigabytes:.1f} GB"


def measure(program, *arguments, cwd=None):
    """A program of this environment: its wall time and peak memory."""
    start = time.perf_counter()
    words = [Path(sys.executable).parent / program, *map(str, arguments)]
    process = subprocess.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {words}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1e6)


def run(out, inputs, *more, **settings):
    """`churnhouse run`. An input is a path or a list of them."""
    words = [f"--set={name}={value}" for name, value in settings.items()]
    for name, files in inputs.items():
        words += [f"--{name}", *(files if isinstance(files, list) else [files])]
    return measure("churnhouse", "run", "--out", out, *words, *more)


def best_seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def sql(query):
    """In a process of its own, whose memory is then not counted in that of the next."""
    return measure("python", "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", query)


def floor(events):
    """The seconds of one GROUP BY customer, day."""
    query = f"select count(*) from (select customer_id, occurred_at::date, count(*) from '{events}' group by all)"
    script = "import duckdb, sys, timing; print(timing.best_seconds(lambda: duckdb.sql(sys.argv[1]).fetchall()))"
    done = subprocess.check_output([sys.executable, "-c", script, query], cwd=Path(__file__).parent)
    return float(done.split()[-1])


def slowest_models(out, count=10):
    """Of the last run. Two run at once, so their times add up to more than the run's."""
    log = (out / "build" / "logs" / "dbt.log").read_text().rpartition("Running with dbt")[2]
    found = re.findall(r"OK created .*\.churn_(\w+) .* in ([\d.]+)s", log)
    slowest = sorted(found, key=lambda pair: -float(pair[1]))[:count]
    return ", ".join(f"{name} {float(seconds):.1f}" for name, seconds in slowest)


def simulated(work, millions):
    """The folder of a simulated business with about that many events."""
    folder = work / f"{millions}M"
    if not folder.exists():
        customers = millions * CUSTOMERS_PER_MILLION
        measure("python", "-m", tables.__name__, folder, "--customers", customers)
    return folder


def forget_totals(database):
    """So that the next run adds up every day again."""
    with duckdb.connect(database) as connection:
        for table in ("event_totals", "customer_days"):
            connection.execute(f"drop table main_churn_internal.churn_int_{table}")
