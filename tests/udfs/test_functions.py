import subprocess
import sys

import duckdb
import numpy as np
import pytest

from churnhouse.learn.export import to_onnx
from churnhouse_udfs import sessions
from churnhouse_udfs.encoding import Column, Encoding
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.on_duckdb import register


def graph(factor):
    return to_onnx(lambda inputs: inputs["x"] @ np.float32([factor]), {"x": np.zeros((1, 1))})


@pytest.fixture
def database():
    with duckdb.connect() as connection:
        register(connection)
        connection.execute("create schema s")
        connection.execute(
            "create table s.churn_int_fits (model_id text, graph blob, encoding text)"
        )
        encoding = Encoding({"x": (Column("n", scale=2),)}).to_json()
        for name, factor in [("one", 0.1), ("two", 0.2)]:
            connection.execute(
                "insert into s.churn_int_fits values (?, ?, ?)", [name, graph(factor), encoding]
            )
        yield connection


def test_each_row_gets_its_own_model_and_nulls_stay_in_place(database):
    rows = database.sql(
        "select n, churn_predict(['one', 'two', null][n % 3 + 1], if(n % 7 = 0, null, {'n': n}))"
        " from range(5000) as t(n)"
    ).fetchall()
    for n, score in rows:
        is_null = n % 3 == 2 or n % 7 == 0
        assert score == (
            None if is_null else pytest.approx(np.log1p(n) * (n % 3 + 1) / 20, rel=1e-6)
        )


def test_an_unknown_model_is_named(database):
    with pytest.raises(duckdb.Error, match="There is no fit 'three'"):
        database.sql("select churn_predict('three', {'n': 1})").fetchall()


@pytest.fixture
def fresh_probe():
    sessions.cuda_problem.cache_clear()
    yield
    sessions.cuda_problem.cache_clear()


@pytest.mark.usefixtures("fresh_probe")
@pytest.mark.parametrize("has_driver", [False, True])
def test_without_working_cuda_auto_is_quiet_and_cuda_fails(monkeypatch, capfd, has_driver):
    real_open = sessions._open
    monkeypatch.setattr(sessions, "_has_driver", lambda: has_driver)
    monkeypatch.setattr(sessions, "_open", lambda graph, on_cuda: real_open(graph, False))
    assert sessions.Session(graph(1), "auto").provider == sessions.CPU
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ChurnhouseError, match="device is cuda, but"):
        sessions.Session(graph(1), "cuda")


def test_a_run_that_only_scores_imports_no_jax():
    code = (
        "import sys, churnhouse_udfs.plugin, churnhouse.fitting.run, churnhouse.app.publish;"
        "sys.exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
