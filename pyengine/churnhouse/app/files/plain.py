"""Streams an event log that is already clean from CSV to Parquet, in little memory.

Clean means that the general reader would have nothing to mend: UTF-8, commas, the header on the
first line, ISO times and bare numbers. Any other file is left to it, to mend or to explain.
"""

import csv
import gzip
import itertools
import re
from pathlib import Path

import duckdb
import polars as pl

from churnhouse.app.files.cells import NOTHING, typed
from churnhouse.app.files.formats import LONGEST_ROW, all_text, file_list
from churnhouse.app.files.headers import Layout
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import literal, quoted

_DATE, _TIME = r"[12]\d{3}-\d\d-\d\d", r"[ T](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?"
_FORMS = {
    "timestamp": f"{_DATE}(?:{_TIME})?",
    "timestamptz": rf"{_DATE}{_TIME}(?:Z| UTC|[+-]\d\d(?::?\d\d)?)",
    "double": r"-?\d+(?:\.\d+)?",
}
_NOT_CLEAN = (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException)
_NOT_TEXT = (csv.Error, ValueError, EOFError, gzip.BadGzipFile)


def convert(
    paths: list[Path], layout: Layout, database: duckdb.DuckDBPyConnection, target: Path
) -> list[str] | None:
    """Writes `target` and returns the files' header; or None if they are not clean."""
    if not all(path.name.endswith((".csv", ".csv.gz")) for path in paths):
        return None
    try:
        (header, first), *others = map(_first_rows, paths)
        if len(first) != len(header) or any(other != header for other, _ in others):
            return None
        names = layout.match(header, str(paths[0]))
        cells = [_cell(place, name, layout.role(name), first) for place, name in names.items()]
        database.execute(
            f"copy (select {', '.join(cells)} from read_csv({file_list(paths)}, header = true,"
            f" auto_detect = false, columns = {all_text(range(len(header)))}, delim = ',',"
            f" quote = '\"', escape = '\"', nullstr = [{', '.join(map(literal, NOTHING))}],"
            f" max_line_size = {LONGEST_ROW}, hive_partitioning = false)"
            f" where coalesce({', '.join(quoted(str(place)) for place in names)}) is not null)"
            f" to {literal(target)} (format parquet, compression lz4)"
        )
        texts = [name for name in names.values() if layout.role(name) in ("id", "text")]
        return header if all(_is_clean(database, target, name, layout) for name in texts) else None
    except (ChurnhouseError, *_NOT_CLEAN, *_NOT_TEXT):
        return None


def _first_rows(path: Path) -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        lines = iter(lambda: file.readline(LONGEST_ROW), "")
        return list(itertools.islice(csv.reader(lines), 2))


def _cell(place: int, name: str, role: str, first: list[str]) -> str:
    cell = quoted(str(place))
    if role in ("day", "number"):
        is_zoned = re.fullmatch(_FORMS["timestamptz"], first[place])
        kind = "double" if role == "number" else "timestamptz" if is_zoned else "timestamp"
        is_odd = f"not regexp_full_match({cell}, {literal(_FORMS[kind])})"
        cell = f"case when {is_odd} then error('not clean') else cast({cell} as {kind}) end"
    return f"{cell} as {quoted(name)}"


def _is_clean(database: duckdb.DuckDBPyConnection, file: Path, name: str, layout: Layout) -> bool:
    """Whether the general reader leaves every value of a text column as it is."""
    distinct = "" if name == "event_id" else "distinct"
    values = database.sql(
        f"select {distinct} {quoted(name)} from read_parquet({file_list([file])})"
        f" where {quoted(name)} is not null"
    )
    options = dict.fromkeys(["date_order", "decimal", "usual_decimal"])
    frames = (pl.DataFrame(batch) for batch in values.to_arrow_reader())
    return all(typed(frame, layout, file="", **options).equals(frame) for frame in frames)
