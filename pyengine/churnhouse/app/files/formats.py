"""Opens one file of any supported format. Nothing is typed by guessing: text stays text."""

import contextlib
import csv
import glob
import gzip
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer
import duckdb
import fastexcel
import polars as pl

from churnhouse.app.files.headers import Layout, Row
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.sql import literal

TITLE_LINES = 100
"""How far down a header may be."""
SPARE_COLUMNS = 3
LONGEST_ROW, LARGEST_FILE = 2_000_000, 2_000_000_000
"""In bytes. The second is for what must be held in memory, once it is decompressed."""
_BLOCK = 1 << 20
_LAST_ROW = "last row"
csv.field_size_limit(LONGEST_ROW)


@dataclass(frozen=True)
class Sheet:
    rows: pl.DataFrame
    """Under our column names."""
    header: Row
    usual_decimal: str | None = "."
    """The mark that its format implies, for numbers that could have either."""


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def parquet_schema(path: Path) -> dict[str, pl.DataType]:
    with _reading(path), path.open("rb") as file:
        return dict(pl.read_parquet_schema(file))


def read(path: Path, layout: Layout, encoding: str | None) -> Sheet:
    with _reading(path):
        if is_parquet(path):
            return _named(pl.read_parquet(path, glob=False), layout, path)
        _check_size(path)
        data, suffix = path.read_bytes(), path.suffix.lower()
        if suffix == ".gz":
            data, suffix = gzip.decompress(data), path.with_suffix("").suffix.lower()
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return _workbook(data, layout, path)
        text = _decode(data, encoding, path)
        del data
        if suffix in (".jsonl", ".ndjson", ".json"):
            return _json(text, layout, path)
        return _delimited(text, layout, path)


def file_list(paths: list[Path]) -> str:
    """For DuckDB's readers, which take each name as a pattern."""
    return f"[{', '.join(literal(glob.escape(str(path.resolve()))) for path in paths)}]"


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as file:
            size = file.seek(LARGEST_FILE + 1)  # stops at the end, and keeps nothing
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
    if size > LARGEST_FILE:
        raise ChurnhouseError(
            f"{path} holds over {LARGEST_FILE / 1e9:g} GB, the limit for a file that must be "
            "converted in memory. Save it as Parquet; or, for events, as comma-separated UTF-8 "
            "with the header on the first line, ISO times and bare numbers."
        )


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        pl.exceptions.PolarsError,
        duckdb.InvalidInputException,
        fastexcel.FastExcelError,
        gzip.BadGzipFile,
        csv.Error,
        EOFError,
        LookupError,
        UnicodeError,
    ) as error:
        # DuckDB goes on to suggest options of its own, and names the copy that it read.
        short = "\n".join(line[:200] for line in str(error).strip().splitlines())
        cause = " ".join(re.split(r"\n\n|Possible |Try ", short)[0].split())[:600]
        cause = re.sub(r' in file "[^"]*"', "", cause).replace("on Line:", "below the header, line")
        raise ChurnhouseError(f"{path} cannot be read: {cause}") from error


def _decode(data: bytes, encoding: str | None, path: Path) -> str:
    usual = ["utf_8", "utf_16", "cp1252"]
    text = (
        data.decode(encoding)
        if encoding
        else charset_normalizer.from_bytes(data, cp_isolation=usual, threshold=1).best()
    )
    if text is None:
        raise ChurnhouseError(
            f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Name its encoding with --encoding."
        )
    if not (text := str(text).lstrip("\ufeff")).strip():
        raise ChurnhouseError(f"{path} is empty, so there is nothing to analyse.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _named(frame: pl.DataFrame, layout: Layout, path: Path) -> Sheet:
    names = layout.match(frame.columns, str(path))
    rows = pl.DataFrame({name: frame[:, place] for place, name in names.items()})
    return Sheet(rows, frame.columns)


@contextlib.contextmanager
def _for_duckdb(
    text: str, start: int = 0, ending: str = ""
) -> Iterator[tuple[duckdb.DuckDBPyConnection, str]]:
    """A database, and a UTF-8 file that holds the text from `start` on, then `ending`."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=config) as database:
        copy = Path(folder) / "rows"
        with copy.open("w", encoding="utf-8", newline="") as file:
            file.writelines(text[at : at + _BLOCK] for at in range(start, len(text), _BLOCK))
            file.write(ending)
        yield database, literal(copy)


def _json(text: str, layout: Layout, path: Path) -> Sheet:
    with _for_duckdb(text) as (database, file):
        found = database.sql(
            f"describe from read_json({file}, sample_size = -1, map_inference_threshold = -1)"
        ).fetchall()
        flat = [name for name, kind, *_ in found if not kind.endswith(("]", ")"))]
        layout.match(flat, str(path))
        frame = database.sql(f"from read_json({file}, columns = {all_text(flat)})").pl()
    return _named(frame, layout, path)


def all_text(names: Iterable[object]) -> str:
    return "{" + ", ".join(f"{literal(name)}: 'varchar'" for name in names) + "}"


def _workbook(data: bytes, layout: Layout, path: Path) -> Sheet:
    book = fastexcel.read_excel(data)
    candidates = []
    for name in book.sheet_names:
        frame = book.load_sheet(name, header_row=None, dtypes="string").to_polars()
        if top := frame.head(TITLE_LINES).rows():
            place = max(range(len(top)), key=lambda i: layout.rank(top[i]))
            candidates.append((layout.rank(top[place])[0], name, top[place], frame[place + 1 :]))
    if not candidates:
        raise ChurnhouseError(f"{path} is empty, so there is nothing to analyse.")
    # One workbook may hold every input, each on a sheet of its name.
    named = [sheet for sheet in candidates if sheet[1].strip().lower() == layout.name]
    best = named or [s for s in candidates if s[0] == max(sheet[0] for sheet in candidates)]
    _, _, header, frame = best[0]
    rows = _body(frame, header, layout, path)
    if len(best) > 1:
        raise ChurnhouseError(
            f"The sheets {', '.join(sheet[1] for sheet in best)} of {path} could each be the "
            f"{layout.name}. Rename the right one to {layout.name}, or put all rows on one sheet."
        )
    return Sheet(rows, header)


def _delimited(text: str, layout: Layout, path: Path) -> Sheet:
    lines = text[:_BLOCK].split("\n")[:TITLE_LINES]
    separators = [_separator(line) for line in lines]
    cells = [
        next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        for line, separator in zip(lines, separators, strict=True)
    ]
    place = max(range(len(lines)), key=lambda i: layout.rank(cells[i]))
    header, separator = cells[place], separators[place]
    layout.match(header, str(path))

    start = sum(len(line) + 1 for line in lines[: place + 1])
    frame = _split(text, start, separator, len(header) + SPARE_COLUMNS)
    spare = frame[:, len(header) :].select(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    if (overflowing := spare.to_series().arg_true()).len():
        row = separator.join(cell or "" for cell in frame.row(overflowing[0])).rstrip(separator)
        raise ChurnhouseError(
            f"{path} has {overflowing.len():,} row(s) with more cells than the header's "
            f"{len(header)}, such as: {row[:200]}. Put quotes around cells that hold {separator!r}."
        )
    return Sheet(_body(frame, header, layout, path), header, "." if separator == "," else None)


def _separator(line: str) -> str:
    try:
        return csv.Sniffer().sniff(line[:4096], delimiters=",;\t|").delimiter
    except csv.Error:  # a line of one cell has none
        return ","


def _split(text: str, start: int, separator: str, width: int) -> pl.DataFrame:
    # Short rows can be padded in parallel only if no cell spans lines.
    with _for_duckdb(text, start, f"\n{_LAST_ROW}\n") as (database, file):
        frame = database.sql(
            f"from read_csv({file}, auto_detect = false, header = false, null_padding = true,"
            f" columns = {all_text(range(width))}, delim = {literal(separator)},"
            f" max_line_size = {LONGEST_ROW},"
            f" quote = $1, escape = $1, new_line = '\\n', parallel = {chr(34) not in text})",
            params=['"'],
        ).pl()
    # DuckDB silently drops all that follows a quote that is never closed.
    if frame.is_empty() or frame[-1, 0] != _LAST_ROW:
        raise csv.Error(f"a quote is never closed, near row {len(frame)} below the header.")
    return frame[:-1]


def _body(frame: pl.DataFrame, header: Row, layout: Layout, path: Path) -> pl.DataFrame:
    """The used columns, without the copies of the header that joined files leave behind."""
    names = layout.match(header, str(path))
    rows = pl.DataFrame({name: frame[:, place] for place, name in names.items()})
    is_header = [
        pl.col(name).str.strip_chars(" \ufeff").eq_missing((header[place] or "").strip())
        for place, name in names.items()
    ]
    return rows.filter(~pl.all_horizontal(is_header))
