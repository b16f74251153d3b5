"""`churnhouse sql`: the published tables, today's fits and model inputs, and the SQL functions."""

import contextlib
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from churnhouse.app import results
from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.errors import PREFIX, ChurnhouseError
from churnhouse_udfs.on_duckdb import register
from churnhouse_udfs.sql import literal, quoted

MOST_ROWS = 100
"""A table on the console is cut to this. CSV and JSON never are."""
_SILENT = ("CREATE", "DROP", "ALTER", "INSERT", "UPDATE", "DELETE", "COPY", "SET", "ATTACH")
"""These answer with a count or a word, which doesn't belong in a CSV file."""
_GREETING = "End a statement with ;  `show tables;` lists the tables. Ctrl-D or .quit leaves."


@contextlib.contextmanager
def session(folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with results.opened(folder, scoring=True) as database:
        register(database)
        database.execute(f"create macro churn_score(inputs) as {_champion_score(database)}")
        yield database


def _champion_score(database: duckdb.DuckDBPyConnection) -> str:
    """An expression over `inputs`. The blend's own input is a row of its members' scores."""
    fits = database.sql("select model_name, model_id, encoding, is_champion from churn_int_fits")
    rows = fits.fetchall()
    ids = {name: literal(model_id) for name, model_id, *_ in rows}
    for name, _, encoding, is_champion in rows:
        if is_champion and name == "blend":
            members = ", ".join(
                f"{quoted(member.name)} := churn_predict({ids[member.name]}, inputs)"
                for member in Encoding.from_json(encoding).groups["members"]
            )
            return f"churn_predict({ids[name]}, struct_pack({members}))"
        if is_champion:
            return f"churn_predict({ids[name]}, inputs)"
    return "error('No model is trained. The reason column of churn_models says why.')"


def answer(database: duckdb.DuckDBPyConnection, query: str, style: str) -> None:
    """Runs the statements in `query`, and prints the rows of each."""
    try:
        for statement in database.extract_statements(query):
            if statement.type.name in _SILENT:
                database.execute(statement)
            elif (rows := database.sql(statement)) is not None:
                _show(rows, style)
    except duckdb.Error as error:
        # DuckDB wraps an error from one of our functions, and adds the Python stack.
        raise ChurnhouseError(str(error).split(PREFIX)[-1].split("\n\nAt:")[0]) from error


def _show(rows: duckdb.DuckDBPyRelation, style: str) -> None:
    if style == "table":
        rows.show(max_rows=MOST_ROWS, max_width=shutil.get_terminal_size((200, 0)).columns)
    elif style == "json":
        for batch in rows.set_alias("_row").select("to_json(_row)").to_arrow_reader():
            sys.stdout.writelines(f"{line}\n" for line in batch[0].to_pylist())
    else:
        header = pl.DataFrame([rows.columns], orient="row")
        sys.stdout.write(header.write_csv(include_header=False))
        for batch in rows.select("cast(columns(*) as varchar)").to_arrow_reader():
            sys.stdout.write(pl.DataFrame(batch).write_csv(include_header=False))


def converse(database: duckdb.DuckDBPyConnection, style: str) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  # gives input() history and editing
    print(_GREETING)
    query = ""
    while True:
        try:
            line = input("  ...> " if query else "churn> ")
            if not query and line.strip().rstrip(";") in (".quit", ".exit", "quit", "exit"):
                return
            query = f"{query}{line}\n".lstrip()
            # SQLite's test for a final semicolon, outside quotes and comments, suits DuckDB too.
            if not sqlite3.complete_statement(query):
                continue
            answer(database, query, style)
        except EOFError:
            return
        except ChurnhouseError as error:
            print(error, file=sys.stderr)
        except (KeyboardInterrupt, RuntimeError):  # DuckDB turns Ctrl-C into the second
            print("\nInterrupted.", file=sys.stderr)
        query = ""
