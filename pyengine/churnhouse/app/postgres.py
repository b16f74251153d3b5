"""Copies the published tables to PostgreSQL.

Rows are deleted and added again in one transaction. That blocks no reader, and keeps users' views
and grants: TRUNCATE would do the first wrong, and replacing a table the second.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from churnhouse.app.catalog import public_tables
from churnhouse_udfs.errors import ChurnhouseError, Failure
from churnhouse_udfs.sql import literal, quoted

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

SCHEMES = ("postgresql://", "postgres://")
_TYPES = {
    "VARCHAR": "text",
    "DOUBLE": "double precision",
    "TIMESTAMP": "timestamp without time zone",
}
"""The others are spelt alike."""
_ALTER_PATIENCE = "3s"
"""Readers queue behind an ALTER TABLE that waits, so it must not wait long."""

Columns = Mapping[str, str]


def publish_to_postgres(database: DuckDBPyConnection, url: str, schema: str) -> str:
    # Loose on purpose: libpq repeats an address that it cannot parse.
    if re.search(r"//[^@]*:[^@]*@|[?&]password=", url):
        raise ChurnhouseError(
            "The address holds a password, which other users and logs could see. Leave it out, "
            "and put it in the environment variable PGPASSWORD."
        )
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError as error:
        raise ChurnhouseError(
            "Publishing to PostgreSQL needs the extra `postgres`: pip install adbc-driver-postgresql"
        ) from error

    tables = {name: _columns(database, name) for name in public_tables()}
    try:
        with dbapi.connect(url) as server, server.cursor() as cursor:
            # Publishers take turns. Two at once would each miss the other's rows when deleting.
            cursor.execute("select pg_advisory_lock(hashtext($1))::text", [f"churnhouse {schema}"])
            cursor.fetchall()
            stored = {name: _stored_columns(cursor, schema, name) for name in tables}
            _add_columns(cursor, schema, tables, stored)
            server.commit()
            _create_schema(cursor, schema)
            rows = sum(
                _fill(cursor, database, schema, name, columns, is_new=not stored[name])
                for name, columns in tables.items()
            )
            server.commit()
    except dbapi.Error as error:
        hint = " The password is read from PGPASSWORD." if "password" in str(error) else ""
        raise Failure(
            f"Publishing failed, and PostgreSQL keeps the rows that it had.{hint} {error}"
        ) from error
    return f"Published {len(tables)} tables ({rows:,} rows) to the schema {schema}."


def _columns(database: DuckDBPyConnection, name: str) -> Columns:
    described = database.sql(f"describe {quoted(name)}").fetchall()
    return {column: _TYPES.get(kind, kind.lower()) for column, kind, *_ in described}


def _relation(schema: str, name: str) -> str:
    return f"{quoted(schema)}.{quoted(name)}"


def _key_name(name: str) -> str:
    """It also marks the table as ours to empty."""
    return f"churnhouse_{name}"


def _stored_columns(cursor: "Cursor", schema: str, name: str) -> Columns:
    """Empty if there is no such table yet."""
    cursor.execute(
        "select attname::text, format_type(atttypid, atttypmod), attnum = any(conkey)"
        " from pg_attribute left join pg_constraint on conrelid = attrelid and conname = $2"
        " where attrelid = to_regclass($1) and attnum > 0 and not attisdropped",
        [_relation(schema, name), _key_name(name)],
    )
    rows = cursor.fetchall()
    key = public_tables()[name].key
    if rows and {column for column, _, is_key in rows if is_key} != set(key):
        raise ChurnhouseError(
            f"{schema}.{name} exists, but lacks the key ({', '.join(key)}) that Churnhouse gives "
            "it, so it may be someone else's. Nothing was changed. Drop it, or give another --schema."
        )
    return {column: kind for column, kind, _ in rows}


def _add_columns(
    cursor: "Cursor", schema: str, tables: Mapping[str, Columns], stored: Mapping[str, Columns]
) -> None:
    """This locks readers out, so it gets a brief transaction of its own, before the rows."""
    cursor.execute(f"set local lock_timeout = {literal(_ALTER_PATIENCE)}")
    for name, columns in tables.items():
        for column, kind in columns.items() if stored[name] else ():
            if column not in stored[name]:
                cursor.execute(f"alter table {_relation(schema, name)} add {quoted(column)} {kind}")
            elif stored[name][column] != kind:
                raise ChurnhouseError(
                    f"{schema}.{name}.{column} is {stored[name][column]}, but must be {kind}. "
                    "Nothing was changed. Alter the column or drop the table, and publish again."
                )


def _create_schema(cursor: "Cursor", schema: str) -> None:
    # `if not exists` would ask for the right to create schemas even when there is nothing to do.
    cursor.execute("select 1 from pg_namespace where nspname = $1", [schema])
    if not cursor.fetchall():
        cursor.execute(f"create schema {quoted(schema)}")


def _fill(
    cursor: "Cursor",
    database: DuckDBPyConnection,
    schema: str,
    name: str,
    columns: Columns,
    is_new: bool,
) -> int:
    relation, table = _relation(schema, name), public_tables()[name]
    if is_new:
        fields = ", ".join(f"{quoted(column)} {kind}" for column, kind in columns.items())
        cursor.execute(f"create table {relation} ({fields})")
    else:
        cursor.execute(f"delete from {relation}")
    with database.table(name).to_arrow_reader() as batches:
        rows = cursor.adbc_ingest(name, batches, mode="append", db_schema_name=schema)
    if is_new:  # an index is built faster after its rows
        key = ", ".join(map(quoted, table.key))
        cursor.execute(
            f"alter table {relation} add constraint {_key_name(name)} primary key ({key})"
        )
    for comment in table.comments(relation, columns):
        cursor.execute(comment)
    return rows
