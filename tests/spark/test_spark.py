"""One Spark session serves all of these: starting it, and each statement, takes long."""

import shutil
import socket

import duckdb
import polars as pl
import pytest

import components
from churnhouse.app.catalog import public_tables
from churnhouse.app.cli import main
from churnhouse.app.engine import Engine, take_over
from churnhouse.app.spark import exports, session
from churnhouse.app.spark.warehouse import Warehouse
from churnhouse_udfs.errors import Failure
from comparing import DESCRIPTIVE, differences
from spark import awkward
from support import Results, analyse

SETTINGS = awkward.SETTINGS | {"models": ["logistic", "forest", "blend"], "champion": "blend"}
# With so few rows, compiling would be most of the work.
SPARK = Engine(
    "spark",
    conf={
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    },
)


@pytest.fixture(scope="module")
def warehouse(folder):
    components.require("java")
    (folder / "out" / "build").mkdir(parents=True)
    return SPARK.warehouse(folder / "out" / "build")


@pytest.fixture(scope="module")
def on_spark(folder, warehouse):
    inputs = awkward.inputs()
    warehouse.session.createDataFrame(inputs["campaigns"].to_arrow()).write.saveAsTable("mailed")
    inputs["campaigns"] = "table:default.mailed"
    return analyse(folder, SETTINGS, SPARK, **inputs)


@pytest.fixture(scope="module")
def on_duckdb(folder, on_spark):
    """The same folder's next run, on the other engine."""
    (folder / "later" / "out" / "build").mkdir(parents=True)
    shutil.copy(on_spark.out / "build" / "build.duckdb", folder / "later" / "out" / "build")
    return analyse(folder / "later", SETTINGS, **awkward.inputs())


def test_the_descriptive_tables_are_the_same(on_spark, on_duckdb):
    assert differences(on_spark.out, on_duckdb.out, DESCRIPTIVE) == []
    assert on_spark.value("select count(*) from churn_cohorts where segment_value = '${env:HOME}'")


def test_a_fit_from_spark_scores_the_same_on_duckdb(on_spark, on_duckdb):
    assert "training on" in on_spark.printed
    assert "training on" not in on_duckdb.printed
    assert on_spark.value("select model_name from churn_summary") == "blend"
    assert differences(on_spark.out, on_duckdb.out, public_tables(), 1e-5) == []


def test_both_engines_train_on_the_same_rows(on_spark, warehouse, tmp_path):
    fresh = analyse(tmp_path, awkward.SETTINGS | {"models": []}, **awkward.inputs())
    columns = "example_number, customer_id, snapshot_day, churned, weight"
    query = f"select {columns} from _.examples order by 1"
    rows = warehouse.session.sql(query.replace("_.", "churn_churn_internal.churn_int_")).collect()
    assert len(rows) > 1000
    assert list(map(tuple, rows)) == fresh.internal(query).rows()


def test_the_fits_and_the_history_move_to_spark(on_duckdb, warehouse):
    build = on_duckdb.out / "build"
    with duckdb.connect(build / "build.duckdb") as database:
        take_over(Engine("spark", spark_schema="moved"), database, build)
    history = warehouse.session.table("moved.churn_score_history")
    assert history.count() == on_duckdb.value("select count(*) from churn_score_history")
    model_id = on_duckdb.value("select model_id from churn_models where model_name = 'forest'")
    assert warehouse.session.sql(f"select churn_provider('{model_id}', 'cpu')").first()[0]


def test_a_failure_or_a_crash_leaves_a_whole_table(warehouse, tmp_path, monkeypatch):
    def rows(query):
        return warehouse.session.sql(query)

    warehouse.replace("trial", "t", rows("select id as day, 'old' as said from range(3)"))
    with pytest.raises(Exception, match="midway"):
        warehouse.merge("trial", "t", rows("select 1L as day, string(raise_error('midway')) as said"), "day")  # fmt: skip
    assert rows("select count(*) from trial.t").first()[0] == 3

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(warehouse, "_point", lambda *_: 1 / 0)
        warehouse.merge("trial", "t", rows("select 1L as day, 'new' as said"), "day")
    with monkeypatch.context() as patch:
        patch.setattr("churnhouse_udfs.on_spark.register", lambda *_: None)
        assert Warehouse(warehouse.session, tmp_path).tables("trial") == {"t": 2}
    assert [row.said for row in rows("from trial.t order by day").collect()] == [
        "old",
        "new",
        "old",
    ]
    assert rows("show tables in trial_store").count() == 1


def test_a_large_table_is_published_only_as_parquet(on_spark, warehouse, tmp_path, monkeypatch):
    from churnhouse.app.publish import publish

    monkeypatch.setattr(exports, "_size", lambda parts: 2e9 * (parts.stem == "churn_scores"))
    relations = {name: f"churn.{name}" for name in public_tables()}
    out = shutil.copytree(on_spark.out, tmp_path / "out", ignore=shutil.ignore_patterns("build"))
    with exports.exported(warehouse, relations, out) as (cursor, small, large):
        publish(cursor, small, out, large)
    assert ("churn_scores",) not in Results(out).rows("show tables")
    assert (out / "parquet" / "churn_scores.parquet").is_dir()
    assert main(["report", "--out", str(out)]) == 0
    assert Results(out).report().read_text() == on_spark.report().read_text()


def test_forgetting_reaches_the_catalog(on_spark, warehouse):
    customer = on_spark.value("select customer_id from churn_scores where risk_rank = 1")
    held_out = "(select inline(held_out) from churn_churn_internal.churn_int_fits)"

    def traces():
        return [
            warehouse.session.sql(f"select 1 from {table} where customer_id = '{customer}'").count()
            for table in ("churn.churn_score_history", held_out)
        ]

    assert traces()[0] == 1
    assert main(["forget", "--out", str(on_spark.out), customer]) == 0
    assert traces() == [0, 0]


def test_what_keeps_spark_from_starting_is_named(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with pytest.raises(Failure, match=f"does not answer at sc://127.0.0.1:{port}: ") as refusal:
        session._start(f"sc://127.0.0.1:{port}/;token=sesame", {}, None)
    assert "sesame" not in str(refusal.value)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(Failure, match="needs Java 17"):
        session._start("local", {}, None)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(Failure, match="needs an extra"):
        session._start("local", {}, None)


def test_the_next_night_sees_changed_and_vanished_days(folder, on_spark, tmp_path):
    """Last, since it replaces what the others read."""
    inputs, when = awkward.inputs(), pl.col("occurred_at").dt.date()
    days = inputs["events"].select(when.drop_nulls().unique().sort()).to_series()
    is_withdrawn = (when == days[-40]) | ((when == days[-30]) & (pl.int_range(pl.len()) % 2 == 0))
    inputs["events"] = inputs["events"].filter(~is_withdrawn.fill_null(False))
    before = on_spark.rows("from churn_scores order by all")
    nightly = analyse(folder, SETTINGS, SPARK, **inputs)
    assert nightly.rows("from churn_scores order by all") != before

    (tmp_path / "out" / "build").mkdir(parents=True)
    shutil.copy(nightly.out / "build" / "build.duckdb", tmp_path / "out" / "build")
    rebuilt = analyse(tmp_path, SETTINGS, **inputs)
    assert differences(nightly.out, rebuilt.out, [*DESCRIPTIVE, "churn_predictions"], 1e-5) == []
