"""One full run that trains a network, trees and their blend: what it touched, and the SQL shell on its results."""

import io
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import components
from churnhouse.app.cli import main
from support import Results, documented_queries, random_log

SECRET = "sesame-4711"
PROGRAM = Path(sys.executable).parent / "churnhouse"


@pytest.fixture(scope="module")
def trained(folder):
    random_log(0).write_csv(folder / "events.csv")
    watch = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,execve",
        "-o",
        "calls",
    ]
    run = [
        PROGRAM,
        "run",
        "--events",
        "events.csv",
        "--set=models=[bla,xgboost,blend]",
        "--set=champion=blend",
        "--out",
        "out",
    ]
    # The product must switch telemetry off by itself, and ignore what is meant for another project.
    environment = {
        k: v for k, v in os.environ.items() if k not in ("DO_NOT_TRACK", "ORT_DISABLE_TELEMETRY")
    }
    environment |= {
        "PGPASSWORD": SECRET,
        "DBT_PASSWORD": SECRET,
        "DBT_PROFILE": "another",
        "DBT_EMPTY": "true",
    }
    done = subprocess.run(
        watch + run if shutil.which("strace") else run,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return Results(folder / "out", done.stdout + done.stderr)


def ask(trained, capsys, query):
    assert main(["sql", "--out", str(trained.out), "--format", "json", query]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_full_run_opens_no_connection(trained):
    components.require("strace")
    calls = (trained.out.parent / "calls").read_text()
    assert "execve(" in calls
    assert "bla: training" in trained.printed
    assert [line for line in calls.splitlines() if "AF_INET" in line] == []


def test_no_secret_of_the_environment_is_written_down(trained):
    assert (trained.out / "build" / "logs" / "dbt.log").exists()
    assert SECRET not in trained.printed
    assert [
        p for p in trained.out.rglob("*") if p.is_file() and SECRET.encode() in p.read_bytes()
    ] == []


def test_unchanged_inputs_give_the_published_scores(trained, capsys):
    rows = ask(
        trained,
        capsys,
        "select model_name, churn_probability, churn_score(inputs) as again"
        " from churn_int_scored_inputs as inputs join churn_scores using (customer_id)",
    )
    assert {row["model_name"] for row in rows} == {"blend"}
    assert [row["again"] for row in rows] == pytest.approx(
        [row["churn_probability"] for row in rows], abs=1e-6
    )


def test_a_single_model_scores_too(untrained, capsys):
    (row,) = ask(
        untrained, capsys, "select sum(churn_score(t)) as total from churn_int_scored_inputs t"
    )
    assert row["total"] == pytest.approx(
        untrained.value("select expected_leavers from churn_summary"), abs=1e-3
    )


def test_the_documented_what_if_moves_the_scores(trained, capsys):
    (query,) = documented_queries("sql.md")
    rows = ask(trained, capsys, query)
    assert len(rows) == 10
    assert max(abs(row["what_if"] - row["churn_probability"]) for row in rows) > 1e-4


def test_a_script_on_standard_input_gives_clean_csv(trained, capsys, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.StringIO("create table mine as from churn_activity; from mine")
    )
    assert main(["sql", "--out", str(trained.out), "--format", "csv"]) == 0
    answer = pl.read_csv(io.StringIO(capsys.readouterr().out), try_parse_dates=True)
    assert answer.rows() == trained.rows("from churn_activity")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("delete from churn_scores", "read-only"),
        ("select churn_predict('x', {a: 1})", "no fit 'x'"),
    ],
)
def test_a_bad_query_exits_with_2(trained, capsys, query, message):
    assert main(["sql", "--out", str(trained.out), query]) == 2
    assert message in capsys.readouterr().err


def test_the_shell_joins_lines_and_outlives_an_error(trained):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"from nowhere;\nselect 'a;'\n|| churn_version() as x;\n.quit\n")
    shell = [PROGRAM, "sql", "--out", trained.out, "--format", "csv"]
    done = subprocess.run(shell, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0
    assert "nowhere" in done.stderr
    assert re.search(r"x\na;\d", done.stdout)
