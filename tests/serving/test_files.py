"""The published files are replaced whole, or not at all."""

import resource
import sys

import duckdb
import polars as pl
import pytest

from churnhouse.app import atomic
from churnhouse.app.catalog import public_tables
from churnhouse.app.cli import main
from churnhouse.app.publish import publish, publish_run
from churnhouse.app.results import opened
from churnhouse_udfs.errors import ChurnhouseError
from support import command

COUNT = "select count(*) from churn_scores"


def republish(untrained, results, without=None):
    """A version in which churn_scores has one row."""
    relations = {name: f"churn.main.{name}" for name in public_tables() if name != without}
    relations["churn_scores"] = "(from churn.main.churn_scores limit 1)"
    with opened(untrained.out) as database:
        publish(database, relations, results.out)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_serving_file_is_described_and_in_the_old_format(untrained):
    comments = untrained.rows(
        "select table_name, column_name, comment from duckdb_columns() where not internal"
    )
    assert set(comments) == {
        (name, *column)
        for name, table in public_tables().items()
        for column in table.columns.items()
    }
    version = "select tags['storage_version'] from duckdb_databases() where database_name = 'churn'"
    assert untrained.value(version) == "v1.0.0+"


@pytest.mark.skipif(sys.platform not in ("linux", "darwin"), reason="others go file by file")
def test_the_parquet_folder_changes_in_one_step(untrained, results, monkeypatch):
    folder, replace = results.out / "parquet", atomic.replace
    folder.chmod(0o750)
    (results.out / "churn.duckdb").chmod(0o640)
    replaced = []
    monkeypatch.setattr(
        atomic, "replace", lambda *paths: (replaced.append(paths[1].suffix), replace(*paths))
    )
    republish(untrained, results, without="churn_drift")
    assert ".duckdb" in replaced
    assert ".parquet" not in replaced
    assert {path.stem for path in folder.iterdir()} == public_tables().keys() - {"churn_drift"}
    assert len(pl.read_parquet(folder / "churn_scores.parquet")) == 1
    assert [path.stat().st_mode & 0o777 for path in (folder, results.out / "churn.duckdb")] == [
        0o750,
        0o640,
    ]


def test_a_file_of_the_users_among_the_parquet_is_kept(untrained, results):
    folder = results.out / "parquet"
    pl.DataFrame({"a": [1]}).write_parquet(folder / "churn_mine.parquet")
    republish(untrained, results, without="churn_drift")
    assert {path.stem for path in folder.iterdir()} ^ public_tables().keys() == {
        "churn_mine",
        "churn_drift",
    }
    assert len(pl.read_parquet(folder / "churn_scores.parquet")) == 1


def test_what_a_crashed_client_wrote_is_not_replayed_on_the_new_file(untrained, results):
    crash = "import duckdb, os; db = duckdb.connect('churn.duckdb'); db.execute('insert into churn_scores from churn_scores'); os._exit(0)"
    command("python", "-c", crash, cwd=results.out)
    assert (results.out / "churn.duckdb.wal").exists()
    republish(untrained, results)
    assert results.value(COUNT) == 1


@pytest.mark.parametrize("most_bytes", [100_000, 2_000_000])
def test_running_out_of_room_changes_nothing(untrained, results, most_bytes):
    before, limits = contents(results.out), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        with pytest.raises((OSError, duckdb.Error), match="File too large"):
            republish(untrained, results)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(results.out) == before


def test_a_build_database_is_never_published_over(tmp_path):
    with duckdb.connect(tmp_path / "churn.duckdb") as database:
        settings = database.sql(f"select '{tmp_path}' as publish_dir")
        with pytest.raises(ChurnhouseError, match="which dbt builds in"):
            publish_run(
                database, settings, database.sql("select 't' as table_name, 't' as relation")
            )


def test_the_report_is_written_again_from_the_published_tables(results, tmp_path):
    assert main(["report", "--out", str(results.out), "--to", str(tmp_path / "again.html")]) == 0
    assert (tmp_path / "again.html").read_bytes() == (results.out / "report.html").read_bytes()


def test_results_are_found_from_a_dbt_project(results, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    query = ["sql", "--format", "csv", COUNT]
    assert main(query) == 2
    assert "There are no results in" in capsys.readouterr().err

    (tmp_path / "dbt_project.yml").write_text("vars: {churn_publish_dir: out}")
    assert main(query) == 0
    assert capsys.readouterr().out.split()[1] == str(results.value(COUNT))

    (tmp_path / "dbt_project.yml").write_text("name: host")
    (tmp_path / "churn_results").mkdir()
    for target, code in [("dev", 0), ("prod", 2)]:
        (tmp_path / "churn_results" / target).symlink_to(results.out)
        assert main(query) == code
    assert "--out churn_results/dev or churn_results/prod" in capsys.readouterr().err


def test_the_doctor_passes_here_and_names_what_is_broken(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DBT_PROFILES_DIR", raising=False)
    assert main(["init"]) == main(["doctor"]) == 0
    (tmp_path / "profiles.yml").write_text("churnhouse: {}")
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert main(["doctor"]) == 1
    failed = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAILED")]
    assert len(failed) == 2
    assert "xgboost" in failed[0]
    assert "module: churnhouse_udfs.plugin" in failed[1]
