"""A second day's run is killed at a dozen points. Nothing may be lost or doubled."""

import shutil
import signal
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from churnhouse.app.catalog import public_tables
from churnhouse.app.cli import main
from dying import die
from first_day import CUSTOMER, EVENTS, FIRST, SECOND
from support import INTERNAL, Results, command

KILL, INTERRUPT = signal.SIGKILL, signal.SIGINT
# Each run starts from what the one before it left. Some name the models to run, to save time.
POINTS = {
    "after staging": (KILL, r"shutil.rmtree .*dbt_packages"),
    "copying the package": (KILL, r"shutil.copyfile .*churn_scores.sql"),
    "between two renames": (KILL, r'.*churn_int_settings__dbt_tmp" rename.* AFTER '),
    "before dropping a backup": (
        KILL,
        r".*drop table .*churn_int_settings__dbt_backup.* AFTER .*COMMIT",
    ),
    "Ctrl-C in training": (INTERRUPT, r"open .*families.*recency"),
    "after a Python model": (
        KILL,
        r'.*recency_fit__dbt_tmp" rename.* AFTER ',
        "churn_int_recency_fit",
    ),
    "before the fits commit": (KILL, r'COMMIT AFTER .*insert into \S*churn_int_fits"'),
    "before the lists commit": (KILL, r'COMMIT AFTER .*insert into \S*churn_int_contact_history"'),
    "before the history commits": (
        KILL,
        r'COMMIT AFTER .*insert into \S*churn_score_history"',
        "churn_scores churn_score_history",
    ),
    "writing the report": (KILL, r"open .*publishing-.*report.html"),
    "before the serving file moves": (KILL, r"os.rename .*churn.duckdb", "churn_int_publication"),
    "before the last file moves": (KILL, r"os.rename .*report.html", "churn_int_publication"),
}
HOLD = """
import duckdb, sys
database = duckdb.connect(sys.argv[1])
print("open", flush=True)
input()
print(database.sql("select max(as_of_date) from churn_scores").fetchall()[0][0])
"""
STATE = [
    f"select model_id, trained_through_day, len(held_out) from {INTERNAL}.churn_int_fits",
    "from churn_score_history",
    f"from {INTERNAL}.churn_int_contact_history",
]


def arguments(folder, out):
    settings = [f"--set={pair}" for pair in ("models=[]", f"as_of={SECOND}", f"mark_sent={FIRST}")]
    return ["run", "--events", str(folder / "events.csv"), "--out", str(out), *settings]


def state(out):
    with duckdb.connect(out / "build" / "build.duckdb", read_only=True) as database:
        return [database.sql(f"{query} order by all").fetchall() for query in STATE]


def parquet(out):
    files = {name: pl.read_parquet(out / "parquet" / f"{name}.parquet") for name in public_tables()}
    return {
        name: rows.drop("trained_at", strict=False).sort(pl.all()).rows()
        for name, rows in files.items()
    }


def published(out):
    return [
        Results(out).everything(),
        parquet(out),
        (out / "report.html").read_text(encoding="utf-8"),
    ]


@pytest.fixture(scope="module")
def days(folder, untrained):
    """The folder after the first day and a deletion, and after an undisturbed second day."""
    EVENTS.write_csv(folder / "events.csv")
    first = shutil.copytree(untrained.out, folder / "first")
    assert main(["forget", "--out", str(first), CUSTOMER]) == 0
    second = shutil.copytree(first, folder / "second")
    hold = [sys.executable, "-c", HOLD, second / "churn.duckdb"]
    reader = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    reader.stdout.readline()
    code = main(arguments(folder, second))
    return first, second, code, reader.communicate("\n", timeout=120)[0].strip()


def test_a_run_succeeds_while_a_client_holds_the_serving_file(days):
    _, second, code, seen = days
    assert (code, seen) == (0, str(FIRST))
    assert Results(second).value("select as_of_date from churn_summary") == SECOND


def test_killed_runs_lose_and_double_nothing(folder, days):
    first, second, *_ = days
    out = shutil.copytree(first, folder / "killed")
    before, after = (state(place) + published(place) for place in (first, second))
    assert all(old != new for old, new in zip(before, after, strict=True))

    for point, (number, pattern, *select) in POINTS.items():
        assert die(number, pattern, arguments(folder, out), *select) == -number, point
        for place, now in enumerate(state(out) + published(out)):
            assert now in (before[place], after[place]), (point, place)

    assert list(out.glob(".publishing-*"))
    (out / "build" / "inputs" / "customers.parquet").touch()
    assert main(arguments(folder, out)) == 0
    assert state(out) + published(out) == after
    for place in (".", "build/inputs"):
        assert {p.name for p in (out / place).iterdir()} == {
            p.name for p in (second / place).iterdir()
        }
    assert (
        Results(out)
        .internal("from duckdb_tables() where contains(table_name, '__dbt_')")
        .is_empty()
    )


def test_a_second_run_stops_and_names_the_file_for_clients(folder, days):
    out = days[0]
    with duckdb.connect(out / "build" / "build.duckdb", read_only=True):
        ours = command("churnhouse", *arguments(folder, out))
        plain = command("dbt", "run", cwd=out / "build")
    assert ours.returncode == 1
    assert "is in use, by another run or by a SQL client" in ours.stderr
    assert f"point it at {out / 'churn.duckdb'}" in ours.stderr
    assert plain.returncode != 0
    assert "point it at churn.duckdb in churn_publish_dir" in plain.stdout
    assert "Traceback" not in plain.stdout


def test_a_damaged_build_database_is_a_failure_with_advice(folder, days, tmp_path, capsys):
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "build.duckdb").write_text("not a database")
    assert main(arguments(folder, tmp_path)) == 1
    assert "restore it from a backup" in capsys.readouterr().err
