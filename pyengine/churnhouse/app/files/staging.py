"""Makes each input's files a relation in the build database."""

import glob
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import polars as pl

from churnhouse.app.files import formats, plain
from churnhouse.app.files.cells import typed
from churnhouse.app.files.headers import Layout, key
from churnhouse.app.package import input_specs
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import quoted

SCHEMA, TABLE = "churn_files", "table:"


@dataclass(frozen=True)
class Inputs:
    """The files or patterns of each input, and how to read them."""

    files: dict[str, list[str]]
    columns: dict[str, str] = field(default_factory=dict)
    measures: list[str] = field(default_factory=list)
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Source:
    """An input that an engine can read: typed Parquet files, or a table of its catalog."""

    paths: list[Path]
    table: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Ours, by the source's names. If there are none, all are read as they are."""

    def select(self, quote: Callable[[str], str]) -> str:
        renamed = (f"{quote(theirs)} as {quote(ours)}" for theirs, ours in self.columns.items())
        return f"select {', '.join(renamed) or '*'}"

    @property
    def duckdb_query(self) -> str:
        files = formats.file_list(self.paths)
        return f"{self.select(quoted)} from read_parquet({files}, hive_partitioning = false)"


def stage(inputs: Inputs, database: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, str]:
    """Returns the relation of each input."""
    database.execute(f"create schema if not exists {SCHEMA}")
    for name, source in sources(inputs, database, folder).items():
        database.execute(f"create or replace view {SCHEMA}.{name} as {source.duckdb_query}")
    return {name: f"{SCHEMA}.{name}" for name in inputs.files}


def sources(
    inputs: Inputs,
    database: duckdb.DuckDBPyConnection,
    folder: Path,
    table_columns: Callable[[str], list[str]] | None = None,
) -> dict[str, Source]:
    """Converts into `folder` the files that need it. `table_columns` looks in the catalog."""
    folder.mkdir(exist_ok=True)
    found, seen = {}, set[str]()
    for name, patterns in inputs.files.items():
        layout = _layout(name, inputs)
        if table := next((text for text in patterns if text.startswith(TABLE)), None):
            if not table_columns or len(patterns) > 1:
                raise ChurnhouseError(f"{table} needs --engine spark, and no file beside it.")
            header = table_columns(table := table.removeprefix(TABLE))
            names = layout.match(header, table)
            found[name] = Source([], table, {header[place]: ours for place, ours in names.items()})
        else:
            paths, target = _expand(patterns), folder / f"{name}.parquet"
            found[name], header = _in_place(paths, layout) or (
                Source([target]),
                _convert(paths, layout, inputs, database, target),
            )
        seen.update(ours for ours, theirs in layout.renames.items() if layout.finds(theirs, header))

    for ours, theirs in inputs.columns.items():
        if key(ours.rpartition(".")[2]) not in seen:
            raise ChurnhouseError(
                f"--column {ours}={theirs} matches nothing: no input that takes {ours} "
                f"has a column {theirs}."
            )
    return found


def _convert(
    paths: list[Path],
    layout: Layout,
    inputs: Inputs,
    database: duckdb.DuckDBPyConnection,
    target: Path,
) -> list[str]:
    """Writes the typed rows as Parquet, and returns the names in the files' headers."""
    may_be_clean = layout.name == "events" and not inputs.encoding and inputs.decimal != ","
    if may_be_clean and (header := plain.convert(paths, layout, database, target)):
        return header
    rows, header = read_input(paths, layout, inputs)
    rows.write_parquet(target, compression="lz4")
    return header


def read_input(paths: list[Path], layout: Layout, inputs: Inputs) -> tuple[pl.DataFrame, list[str]]:
    """The typed rows of all the files, and the names in their headers."""
    sheets = [formats.read(path, layout, inputs.encoding) for path in paths]
    file = str(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    frames = [_textual(sheet.rows, layout, len(sheets) > 1) for sheet in sheets]
    rows = typed(
        pl.concat(frames, how="diagonal_relaxed"),
        layout,
        date_order=inputs.date_order,
        decimal=inputs.decimal,
        usual_decimal="." if all(sheet.usual_decimal for sheet in sheets) else None,
        file=file,
    )
    return rows, [name for sheet in sheets for name in sheet.header if name]


def _layout(name: str, inputs: Inputs) -> Layout:
    specs = input_specs()
    measures = dict.fromkeys(map(key, inputs.measures), "number!") if name == "events" else {}
    roles = measures | specs[name]
    renames = {}
    for ours, theirs in sorted(inputs.columns.items(), key=lambda pair: "." in pair[0]):
        scope, _, column = ours.rpartition(".")
        if scope in ("", name) and key(column) in roles:
            renames[key(column)] = theirs
    return Layout(
        name, roles, renames, keeps_others=name in ("customers", "subscriptions", "lifetimes")
    )


def _expand(patterns: list[str]) -> list[Path]:
    paths: list[Path] = []
    for pattern in patterns:
        path = Path(pattern).expanduser()
        found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not (files := [file for file in found if file.is_file()]):
            hint = f" For the files in a folder, give {str(path / '*')!r}." if path.is_dir() else ""
            raise ChurnhouseError(f"There is no file {pattern}.{hint}")
        paths += files
    return list({path.resolve(): path for path in paths}.values())


def _in_place(paths: list[Path], layout: Layout) -> tuple[Source, list[str]] | None:
    """Parquet files whose types need no work, and their columns. Nothing is copied."""
    if not all(map(formats.is_parquet, paths)):
        return None
    schemas = [formats.parquet_schema(path) for path in paths]
    if any(schema != schemas[0] for schema in schemas):
        return None
    header, kinds = list(schemas[0]), list(schemas[0].values())
    names = layout.match(header, str(paths[0]))
    if any(_needs_reading(layout.role(name), kinds[place]) for place, name in names.items()):
        return None
    return Source(paths, columns={header[place]: ours for place, ours in names.items()}), header


def _needs_reading(role: str, kind: pl.DataType) -> bool:
    return (role == "day" and not kind.is_temporal()) or (
        role == "number" and not kind.is_numeric()
    )


def _textual(rows: pl.DataFrame, layout: Layout, is_one_of_several: bool) -> pl.DataFrame:
    """Dates stored as numbers become text. So does all else, if files of several kinds must join."""
    return pl.DataFrame(
        column.cast(pl.String)
        if not column.dtype.is_nested()
        and (is_one_of_several or _needs_reading(layout.role(column.name), column.dtype))
        else column
        for column in rows
    )
