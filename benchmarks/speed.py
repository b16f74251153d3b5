"""Times every feature through every interface, with peak memory and the slowest models.

    python benchmarks/speed.py WORK_FOLDER [--parts sizes interfaces peer shapes real]

`peer` needs pandas and PyTorch, and `real` needs CHURNHOUSE_DATA. Publishing to PostgreSQL is timed
if CHURNHOUSE_POSTGRES holds an address.
"""

import argparse
import os
import shutil
from pathlib import Path

import duckdb
import yaml

from churnhouse.app.files.staging import Inputs, stage
from real_sets import SETS
from timing import best_seconds, floor, forget_totals, measure, run, simulated, slowest_models, sql

LAST_DAY = "occurred_at::date = date '2025-12-31'"
NUMBER = "customer_id[11:]::integer"
SHAPES = {
    "200 event types": {"event_type": "'type ' || floor(200 * power(random(), 2))"},
    "A tenth of the rows from one customer": {
        "customer_id": "if(random() < 0.1, 'simulated-0000001', customer_id)"
    },
    "Ten years of days": {"occurred_at": f"occurred_at - to_days(730 * ({NUMBER} % 5))"},
    "500 segments": {},
    "A unique attribute for each customer": {},
}
ATTRIBUTES = {
    "Ten years of days": f"* replace (signed_up_at - 730 * ({NUMBER} % 5) as signed_up_at)",
    "500 segments": f"* replace ('town ' || {NUMBER} % 500 as country)",
    "A unique attribute for each customer": "*, md5(customer_id) as email",
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def sizes(work, millions):
    row("Events", "Floor", "Run", "Cost", "× floor", "Slowest models, s")
    for size in millions:
        data, out = simulated(work, size), fresh(work / f"out{size}")
        days = [work / "earlier.parquet", work / "last.parquet"]
        for file, condition in zip(days, [f"not ({LAST_DAY})", LAST_DAY], strict=True):
            sql(f"copy (from '{data}/events.parquet' where {condition}) to '{file}'")
        least = floor(data / "events.parquet")
        for name, files in [("First", days[:1]), ("One more day", days), ("All days again", days)]:
            if name == "All days again":
                forget_totals(out / "build" / "build.duckdb")
            cost = run(out, {"events": files, "customers": data / "customers.parquet"})
            row(
                f"{size}M",
                f"{least:.2f} s",
                name,
                cost,
                round(cost.seconds / least),
                slowest_models(out),
            )


def project(work, data, out, models="null"):
    """A dbt project on the same events, with the fits of `out` if there is one."""
    folder = fresh(work / "project")
    measure("churnhouse", "init", folder)
    for name in ("events", "customers"):
        model = f"{{{{ config(materialized='view') }}}} from '{data / name}.parquet'"
        (folder / "models" / f"{name}.sql").write_text(model)
    profile = yaml.safe_load((folder / "profiles.yml").read_bytes())
    profile["churnhouse"]["outputs"]["local"]["settings"] = {"memory_limit": "4GB"}  # as the CLI's
    (folder / "profiles.yml").write_text(yaml.safe_dump(profile))
    if out:
        shutil.copy(out / "build" / "build.duckdb", folder)
    measure("dbt", "deps", cwd=folder)
    variables = f"""{{churn_customers: "{{{{ ref('customers') }}}}", churn_models: {models}, churn_reasons: {bool(out)}}}"""
    return folder, ("run", "--vars", variables)


def interfaces(work, size):
    """On the results that `sizes` left, with nothing to train and no new day."""
    data, out, text = simulated(work, size), work / f"out{size}", work / "events.csv"
    sql(f"copy (from '{data}/events.parquet') to '{text}'")
    folder, command = project(work, data, out)
    customers = {"customers": data / "customers.parquet"}
    query = "select sum(churn_score(inputs)) from churn_int_scored_inputs as inputs"
    row(f"Interface, {size}M events", "Cost")
    row("`dbt run`", measure("dbt", *command, cwd=folder))
    row("`churnhouse run` on Parquet", run(out, {"events": data / "events.parquet"} | customers))
    row("`churnhouse run` on CSV", run(out, {"events": text} | customers))
    row("`churnhouse sql`, scoring everyone", measure("churnhouse", "sql", "--out", out, query))
    row("`churnhouse report`", measure("churnhouse", "report", "--out", out))
    targets = {"xlsx": work / "contacts.xlsx", "PostgreSQL": os.environ.get("CHURNHOUSE_POSTGRES")}
    for name, target in targets.items():
        if target:
            row(
                f"`churnhouse publish` to {name}",
                measure("churnhouse", "publish", "--out", out, "--to", target),
            )

    with duckdb.connect() as database:
        own = best_seconds(lambda: database.execute(f"create or replace table t as from '{text}'"))
        ours = best_seconds(
            lambda: stage(Inputs({"events": [str(text)]}), database, work / "staged")
        )
    row("Reading the CSV", f"{ours:.1f} s, against DuckDB's {own:.1f} s into memory")


def peer(work, millions):
    row("Events to BLA scores", "Churnhouse, no new day", "All days again", "pandas and PyTorch")
    script, encoding = Path(__file__).with_name("pandas_peer.py"), work / "encoding.json"
    for size in millions:
        data = simulated(work, size)
        folder, command = project(work, data, None, "[bla]")
        command = (*command, "--select", "+churn_predictions")
        measure("dbt", *command, cwd=folder)
        daily = measure("dbt", *command, cwd=folder)
        forget_totals(folder / "build.duckdb")
        whole = measure("dbt", *command, cwd=folder)
        measure("python", script, data, encoding, "--check", folder / "build.duckdb")
        row(f"{size}M", daily, whole, measure("python", script, data, encoding))


def first_and_daily(name, out, inputs, **settings):
    first, daily = (run(out, inputs, **settings) for _ in range(2))
    row(name, first, daily, slowest_models(out, 3))


def shapes(work, size, models):
    data = simulated(work, size)
    inputs = {name: work / f"{name}.parquet" for name in ("events", "customers")}
    row(f"Shape, {size}M events", "First run", "Next run", "Its slowest models, s")
    for name, changes in SHAPES.items():
        replaced = "".join(f" replace ({new} as {column})" for column, new in changes.items())
        for table, columns in [
            ("events", f"*{replaced}"),
            ("customers", ATTRIBUTES.get(name, "*")),
        ]:
            sql(f"copy (select {columns} from '{data / table}.parquet') to '{inputs[table]}'")
        first_and_daily(name, fresh(work / "out"), inputs, segments="country", models=models)


def real(work):
    row("Data", "First run", "Next run", "Its slowest models, s")
    for name, own in SETS.items():
        inputs = {file.stem: file for file in own.folder.glob("*.parquet")}
        as_of = {"as_of": last} if (last := list(own.at_risk)[-1]) else {}
        first_and_daily(name, fresh(work / name), inputs, **own.settings, **as_of)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--parts", nargs="+", default=["sizes", "interfaces", "peer", "shapes", "real"]
    )
    parser.add_argument("--millions", nargs="+", type=int, default=[1, 10, 100])
    parser.add_argument("--models", default="null", help="for the shapes, such as [bla]")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    parts = {
        "sizes": [options.millions],
        "interfaces": [10],
        "peer": [options.millions[1:] or options.millions],
        "shapes": [1, options.models],
        "real": [],
    }
    for part in options.parts:
        globals()[part](options.work.resolve(), *parts[part])
        print()
