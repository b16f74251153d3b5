"""Deleting one customer's data."""

import shutil

import duckdb
import polars as pl

from churnhouse.app.cli import main
from first_day import CUSTOMER
from support import INTERNAL, Results

KEPT = [
    "select customer_id, churn_probability from churn_score_history",
    "select customer_id, contact_rank from _.contact_history",
    "select entry.customer_id, entry.probability from (select unnest(held_out) as entry from _.fits)",
]


def mentions(out):
    """The files that hold the id. Parquet is compressed, so its rows are searched too."""

    def content(path):
        rows = pl.read_parquet(path).write_json() if path.suffix == ".parquet" else ""
        return path.read_bytes() + rows.encode()

    end = CUSTOMER.partition("'")[2].encode()  # the report escapes the quote
    return {path.name for path in out.rglob("*") if path.is_file() and end in content(path)}


def test_no_file_holds_the_customer_and_all_others_keep_their_rows(untrained, tmp_path):
    results = Results(shutil.copytree(untrained.out, tmp_path / "out"))
    assert mentions(results.out) >= {
        "build.duckdb",
        "churn.duckdb",
        "scoring.duckdb",
        "churn_scores.parquet",
    }
    assert main(["forget", "--out", str(results.out), CUSTOMER]) == 0
    assert mentions(results.out) == set()
    for query in KEPT:
        before = untrained.internal(query).rows()
        assert CUSTOMER in {row[0] for row in before}
        assert results.internal(query).rows() == [row for row in before if row[0] != CUSTOMER]
    assert results.everything() == {
        name: [row for row in rows if CUSTOMER not in row]
        for name, rows in untrained.everything().items()
    }


def test_in_a_dbt_project_the_users_own_tables_are_left_alone(untrained, results, tmp_path, capsys):
    forget, host = ["forget", "--out", str(results.out), CUSTOMER], tmp_path / "build.duckdb"
    assert main(forget) == 2
    assert "give --database" in capsys.readouterr().err

    shutil.copy(untrained.out / "build" / "build.duckdb", host)
    with duckdb.connect(host) as database:
        database.execute("create table churn_mine as from churn_score_history")
    assert main([*forget, "--database", str(host)]) == 0
    with duckdb.connect(host) as database:
        for table, rows in [
            ("churn_mine", 1),
            ("churn_score_history", 0),
            (f"{INTERNAL}.churn_int_contact_history", 0),
        ]:
            assert (
                len(database.sql(f"from {table} where customer_id = ?", params=[CUSTOMER])) == rows
            )
