"""Spark beside DuckDB.

    python benchmarks/engines.py WORK_FOLDER agree      both demos and online_retail, with one fit
    python benchmarks/engines.py WORK_FOLDER cluster    two workers on loopback, one of them killed
    python benchmarks/engines.py WORK_FOLDER speed --millions 10 100

`speed` goes on from the results that `speed.py --parts sizes` left in the same folder.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pyspark

from churnhouse.app.catalog import public_tables
from churnhouse.demo import tables
from comparing import DESCRIPTIVE, differences
from real_sets import SETS
from timing import run, simulated, slowest_models

SPARK = ("--engine", "spark")
MASTER = "spark://127.0.0.1:7077"


def with_fits_of(out):
    copy = out.with_name(f"{out.name}_spark")
    shutil.rmtree(copy, ignore_errors=True)
    (copy / "build").mkdir(parents=True)
    shutil.copy(out / "build" / "build.duckdb", copy / "build")
    return copy


def compare(name, ours, theirs):
    found = differences(ours, theirs, DESCRIPTIVE)
    found += differences(ours, theirs, public_tables().keys() - DESCRIPTIVE, 1e-5)
    print(f"{name}: {found or 'all tables agree'}", flush=True)


def demo(work, scenario):
    tables.write(work / scenario, 5000, scenario)
    names = ["events", "customers", "campaigns", *["subscriptions"] * (scenario != "activity")]
    inputs = {name: work / scenario / f"{name}.parquet" for name in names}
    return inputs, {"segments": "[channel, value_tier]"}


def on_both(work, name, inputs, settings, *options):
    if not (out := work / f"{name}_out").exists():
        run(out, inputs, **settings)
    cost = run(copy := with_fits_of(out), inputs, *SPARK, *options, **settings)
    compare(f"{name} ({cost.seconds:.0f} s on Spark)", out, copy)


def agree(work, _):
    for scenario in ("activity", "subscriptions"):
        on_both(work, scenario, *demo(work, scenario))
    retail = SETS["online_retail"]
    inputs = {file.stem: file for file in retail.folder.glob("*.parquet")}
    on_both(work, retail.name, inputs, retail.settings)


@contextlib.contextmanager
def daemon(work, kind, *arguments):
    home = Path(pyspark.__file__).parent
    words = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1"]
    with (work / "cluster.log").open("a") as log:
        process = subprocess.Popen(
            [*words, *arguments],
            env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": str(home)},
            stderr=log,
            start_new_session=True,  # so that its executors die with it
        )
    try:
        yield process
    finally:
        os.killpg(process.pid, signal.SIGKILL)


def cluster(work, _):
    worker = (
        "worker.Worker",
        "--cores",
        "1",
        "--memory",
        "3g",
        "--work-dir",
        work / "work",
        MASTER,
    )
    with daemon(work, "master.Master"), daemon(work, *worker), daemon(work, *worker) as doomed:
        logs = work / "activity_out_spark" / "build" / "logs"
        shutil.rmtree(logs, ignore_errors=True)

        def kill_midway():
            log = logs / "dbt.log"
            while not log.exists() or "churn_int_activity_features" not in log.read_text():
                time.sleep(0.2)
            time.sleep(2)
            os.killpg(doomed.pid, signal.SIGKILL)

        threading.Thread(target=kill_midway, daemon=True).start()
        time.sleep(15)
        few = "--conf=spark.sql.shuffle.partitions=4"
        on_both(work, "activity", *demo(work, "activity"), "--master", MASTER, few)
        print(
            [line for line in (logs / "spark.log").read_text().splitlines() if "Lost" in line][:3]
        )


def speed(work, millions):
    for size in millions:
        data, out = simulated(work, size), work / f"out{size}"
        copy = with_fits_of(out)
        (log := copy / "events").mkdir()
        logging = {"enabled": "true", "dir": log, "compress": "false", "rolling.enabled": "false"}
        cost = run(
            copy,
            {name: data / f"{name}.parquet" for name in ("events", "customers")},
            *SPARK,
            "--memory=10GB",
            *(f"--conf=spark.eventLog.{name}={value}" for name, value in logging.items()),
        )
        with next(log.glob("local-*")).open() as lines:
            tasks = [json.loads(line) for line in lines if '"SparkListenerTaskEnd"' in line[:40]]
        written = (task.get("Task Metrics", {}).get("Shuffle Write Metrics", {}) for task in tasks)
        shuffled = sum(own.get("Shuffle Bytes Written", 0) for own in written) / 1e9
        print(f"| {size}M | {cost.seconds:.0f} s | {shuffled:.2f} GB | {slowest_models(copy, 6)} |")
        compare(f"{size}M", out, copy)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("part", choices=["agree", "cluster", "speed"])
    parser.add_argument("--millions", nargs="+", type=int, default=[10, 100])
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    globals()[options.part](options.work.resolve(), options.millions)
