"""Makes each input's files a relation in the build database."""

import glob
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

SCHEMA = "churn_files"


@dataclass(frozen=True)
class Inputs:
    """The files or patterns of each input, and how to read them."""

    files: dict[str, list[str]]
    columns: dict[str, str] = field(default_factory=dict)
    measures: list[str] = field(default_factory=list)
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None


def stage(inputs: Inputs, database: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, str]:
    """Returns the relation of each input."""
    folder.mkdir(exist_ok=True)
    database.execute(f"create schema if not exists {SCHEMA}")
    seen: set[str] = set()
    for name, patterns in inputs.files.items():
        paths, layout = _expand(patterns), _layout(name, inputs)
        target = folder / f"{name}.parquet"
        query, header = _in_place(paths, layout) or (
            f"from {_scan([target])}",
            _convert(paths, layout, inputs, database, target),
        )
        database.execute(f"create or replace view {SCHEMA}.{name} as {query}")
        seen.update(ours for ours, theirs in layout.renames.items() if layout.finds(theirs, header))

    for ours, theirs in inputs.columns.items():
        if key(ours.rpartition(".")[2]) not in seen:
            raise ChurnhouseError(
                f"--column {ours}={theirs} matches nothing: no input that takes {ours} "
                f"has a column {theirs}."
            )
    return {name: f"{SCHEMA}.{name}" for name in inputs.files}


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


def _in_place(paths: list[Path], layout: Layout) -> tuple[str, list[str]] | None:
    """A query over Parquet files whose types need no work, and their columns. Nothing is copied."""
    if not all(map(formats.is_parquet, paths)):
        return None
    schemas = [formats.parquet_schema(path) for path in paths]
    if any(schema != schemas[0] for schema in schemas):
        return None
    header, kinds = list(schemas[0]), list(schemas[0].values())
    names = layout.match(header, str(paths[0]))
    if any(_needs_reading(layout.role(name), kinds[place]) for place, name in names.items()):
        return None
    columns = ", ".join(
        f"{quoted(header[place])} as {quoted(name)}" for place, name in names.items()
    )
    return f"select {columns} from {_scan(paths)}", header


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


def _scan(paths: list[Path]) -> str:
    return f"read_parquet({formats.file_list(paths)}, hive_partitioning = false)"
