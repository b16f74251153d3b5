"""`churnhouse publish` against a real server."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from adbc_driver_postgresql import dbapi

import components
from churnhouse.app import postgres
from churnhouse.app.catalog import public_tables
from churnhouse.app.cli import main

PASSWORD = "sesame-4711"
SCHEMA = 'o"dd; Schema'
QUOTED = '"o""dd; Schema"'


@pytest.fixture(scope="module")
def port():
    with components.postgres(PASSWORD) as port:
        yield port


class Server:
    def __init__(self, port, database):
        self.url = f"postgresql://owner@127.0.0.1:{port}/{database}"

    def rows(self, query):
        with dbapi.connect(self.url, autocommit=True) as server, server.cursor() as cursor:
            # A reader that has to wait fails.
            cursor.execute(f"set search_path = {QUOTED}")
            cursor.execute("set lock_timeout = '10s'")
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

    def publish(self, results, url=None):
        return main(
            ["publish", "--out", str(results.out), "--to", url or self.url, "--schema", SCHEMA]
        )

    def version(self):
        """From the first table that is written to the last."""
        counts = ", ".join(f"(select count(*) from {name})" for name in public_tables())
        return self.rows(f"select {counts}")


@pytest.fixture
def server(port, results, monkeypatch):
    """A new database, published to once."""
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    name = f"test_{uuid.uuid4().hex}"
    Server(port, "postgres").rows(f"create database {name}")
    server = Server(port, name)
    assert server.publish(results) == 0
    return server


def change(results, statements):
    with duckdb.connect(results.out / "churn.duckdb") as database:
        database.execute(statements)


def halve(results):
    change(results, ";".join(f"delete from {name} where rowid % 2 = 1" for name in public_tables()))


def test_every_table_arrives_with_its_rows_key_and_comments(server, results):
    for name, table in public_tables().items():
        theirs = server.rows(f"select * from {name}")
        assert sorted(theirs, key=repr) == sorted(results.rows(f"from {name}"), key=repr)
        key = f"select pg_get_constraintdef(oid) from pg_constraint where conrelid = '{name}'::regclass"
        assert server.rows(key)[0][0].replace('"', "") == f"PRIMARY KEY ({', '.join(table.key)})"
        comments = f"select attname::text, col_description(attrelid, attnum) from pg_attribute where attrelid = '{name}'::regclass and attnum > 0"
        assert dict(server.rows(comments)) == table.columns


def test_a_polling_reader_is_never_blocked_and_sees_only_whole_versions(
    server, results, monkeypatch
):
    old, seen, fill = server.version(), [], postgres._fill

    def fill_then_read(*arguments, **options):
        rows = fill(*arguments, **options)
        seen.append(server.version())
        return rows

    halve(results)
    change(results, "alter table churn_scores add newer double default 1")
    monkeypatch.setattr(postgres, "_fill", fill_then_read)
    assert server.publish(results) == 0
    assert seen == [old] * len(public_tables())
    assert server.version() == [tuple((count + 1) // 2 for count in old[0])]


def test_two_publishers_at_once_double_nothing(server, results):
    old, together = server.version(), threading.Barrier(2)

    def publish(_):
        with duckdb.connect(results.out / "churn.duckdb", read_only=True) as database:
            together.wait(60)
            return postgres.publish_to_postgres(database, server.url, SCHEMA)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(publish, range(2)))
    assert server.version() == old


def test_views_and_grants_survive_a_version_with_other_columns(server, results):
    server.rows("create view mine as select count(*) from churn_scores")
    server.rows("grant select on churn_scores to public")
    halve(results)
    change(
        results,
        "create or replace table churn_scores as select 'new' as newer, * exclude (days_inactive) from churn_scores",
    )
    assert server.publish(results) == 0
    assert server.rows("table mine") == results.rows("select count(*) from churn_scores")
    assert server.rows("select has_table_privilege('public', 'churn_scores', 'select')") == [
        (True,)
    ]
    assert server.rows("select distinct newer, days_inactive from churn_scores") == [("new", None)]


@pytest.mark.parametrize(
    ("statement", "code", "message"),
    [
        (
            "alter table churn_survival_curves add check (at_risk < 0) not valid",
            1,
            "keeps the rows",
        ),
        ("alter table churn_scores drop constraint churnhouse_churn_scores", 2, "someone else's"),
        ("alter table churn_scores alter risk_rank type text", 2, "is text, but must be integer"),
    ],
)
def test_a_failed_publish_leaves_the_old_version(server, results, capsys, statement, code, message):
    old = server.version()
    halve(results)
    server.rows(statement)
    assert server.publish(results) == code
    assert message in capsys.readouterr().err
    assert server.version() == old


def test_the_password_is_never_printed(server, results, monkeypatch, capfd):
    for url in (
        server.url.replace("owner", f"owner:{PASSWORD}"),
        server.url.replace("owner", f"owner:{PASSWORD}/#?"),
        f"{server.url}?password={PASSWORD}",
        server.url.replace("postgresql://owner", f"postgre://owner:{PASSWORD}"),
    ):
        assert server.publish(results, url) == 2
    monkeypatch.setenv("PGPASSWORD", f"{PASSWORD}-wrong")
    assert server.publish(results) == 1
    printed = "".join(capfd.readouterr())
    assert "authentication failed" in printed
    assert PASSWORD not in printed
