"""Reads numbers with either decimal mark, and never guesses between the two."""

from collections.abc import Iterable

import polars as pl

from churnhouse_udfs.errors import ChurnhouseError

_FORMS = {
    ".": r"^[-+]?(\d+|[1-9]\d{0,2}(,\d\d\d?)*,\d{3})?(\.\d*)?([eE][-+]?\d+)?$",
    ",": r"^[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][-+]?\d+)?$",
}


def read_numbers(
    columns: Iterable[pl.Series], given: str | None, usual: str | None, file: str
) -> list[pl.Series]:
    """Each column as floats; or as text, where some values must be reported as unreadable.

    A column's own values settle its decimal mark. Failing that the other columns do, then
    `given`, the user's word, and then `usual`, what the file's format implies.
    """
    columns = list(columns)
    distinct = [_distinct(column) for column in columns]
    proven = [
        _proven_mark(c.name, values, file) for c, values in zip(columns, distinct, strict=True)
    ]
    marks = set(proven) - {None}
    shared = given or (marks.pop() if len(marks) == 1 else None)

    results = []
    for column, values, own in zip(columns, distinct, proven, strict=True):
        mark = own or shared or _only_reading(column.name, values, usual, file)
        grouping = "," if mark == "." else "."
        plain = pl.col("bare").str.replace_all(grouping, "", literal=True).str.replace(",", ".")
        read = values.select(
            pl.when(pl.col(mark)).then(plain.cast(pl.Float64, strict=False))
        ).to_series()
        if read.null_count():
            read = read.cast(pl.String).zip_with(read.is_not_null(), values["raw"])
        results.append(
            column.replace_strict(values["raw"], read, default=None, return_dtype=read.dtype)
        )
    return results


def looks_like_numbers(column: pl.Series) -> bool:
    """A code with a leading zero, such as a postcode, is not a number."""
    values = _distinct(column)
    is_number = (pl.col(".") | pl.col(",")) & ~pl.col("bare").str.contains(r"^0\d")
    return not values.is_empty() and values.select(is_number.all()).item()


def _distinct(column: pl.Series) -> pl.DataFrame:
    """Each value without currency or spacing, and whether each mark can read it."""
    bare = (
        pl.col("raw")
        .str.replace_all(r"[\p{Sc}\s'\u2019]|^(USD|EUR|GBP|CHF)|(USD|EUR|GBP|CHF)$", "")
        .str.replace("\u2212", "-")
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    )
    frame = column.drop_nulls().unique().sort().to_frame("raw").with_columns(bare=bare)
    return frame.with_columns(
        (pl.col("bare").str.contains(form) & pl.col("bare").str.contains(r"\d")).alias(mark)
        for mark, form in _FORMS.items()
    )


def _proven_mark(name: str, values: pl.DataFrame, file: str) -> str | None:
    only = {
        mark: values.filter(pl.col(mark), ~pl.col(other))["raw"]
        for mark, other in [(".", ","), (",", ".")]
    }
    if all(len(found) for found in only.values()):
        raise ChurnhouseError(
            f"{name} in {file} has both decimal marks: {only['.'][0]} and {only[','][0]}. "
            "Export it with one."
        )
    return next((mark for mark, found in only.items() if len(found)), None)


def _only_reading(name: str, values: pl.DataFrame, usual: str | None, file: str) -> str:
    doubtful = values.filter(pl.col("."), pl.col("bare").str.contains("," if usual else "[.,]"))
    if not doubtful.is_empty():
        raise ChurnhouseError(
            f"{name} in {file} holds {doubtful['raw'][0]}, where the mark could be a decimal one "
            "or group the thousands. Name the decimal mark with --decimal . or --decimal ,"
        )
    return "."
