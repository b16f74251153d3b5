"""Gives each text column the type that its role calls for."""

import polars as pl

from churnhouse.app.files.dates import looks_like_dates, read_dates
from churnhouse.app.files.headers import Layout
from churnhouse.app.files.numbers import looks_like_numbers, read_numbers
from churnhouse_udfs.errors import ChurnhouseError

NOTHING = ["", "NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>"]
NOTHING += ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!"]
_NO_VALUE = ["NA", "None", "none", "NaT", "-", "--", "0000-00-00", "0000-00-00 00:00:00"]
"""These mean nothing only where a date, number or flag is due: NA is also a region."""
_FLAGS = dict.fromkeys(["1.0", "1,0", "wahr", "vrai", "verdadero"], "true") | dict.fromkeys(
    ["0.0", "0,0", "falsch", "faux", "falso"], "false"
)


def typed(
    rows: pl.DataFrame,
    layout: Layout,
    *,
    date_order: str | None,
    decimal: str | None,
    usual_decimal: str | None,
    file: str,
) -> pl.DataFrame:
    texts = {c.name: _clean(c, layout.role(c.name)) for c in rows if c.dtype == pl.String}
    rows = pl.DataFrame([texts.get(column.name, column) for column in rows])
    rows = rows.filter(pl.any_horizontal(pl.all().is_not_null()))

    # A row of units has no id, and must not turn a column of numbers into text.
    is_keyed = layout.roles.get("customer_id") == "id!"
    attributes = [name for name in texts if layout.role(name) == "attribute" and is_keyed]
    rows = rows.with_columns(
        pl.when(pl.col("customer_id").is_not_null()).then(pl.col(name)).alias(name)
        for name in attributes
    )

    columns = {column.name: column for column in rows}
    dates, numbers = [], []
    for name in texts:
        role, column = layout.role(name), columns[name]
        if role == "id":
            columns[name] = _ids(column, file)
        elif role == "flag":
            columns[name] = _values(column).str.to_lowercase().replace(_FLAGS)
        elif role == "day" or (role == "attribute" and looks_like_dates(_values(column))):
            dates.append(_values(column))
        elif role == "number" or (role == "attribute" and looks_like_numbers(_values(column))):
            numbers.append(_values(column))
        elif role == "attribute" and column.str.to_lowercase().is_in(["true", "false"]).all():
            columns[name] = column.str.to_lowercase()

    read = read_dates(dates, date_order, file) + read_numbers(numbers, decimal, usual_decimal, file)
    return pl.DataFrame(columns | {column.name: column for column in read})


def _clean(column: pl.Series, role: str) -> pl.Series:
    """One spelling of what looks the same. Ids get only the form that loses nothing."""
    if column.str.contains(r"[^ -~]|^ | $").any():
        column = column.str.normalize("NFC" if role == "id" else "NFKC")
        column = column.str.strip_chars("\0\u200b").str.strip_chars()
    return _without(column, NOTHING)


def _values(column: pl.Series) -> pl.Series:
    return _without(column, _NO_VALUE)


def _without(column: pl.Series, blanks: list[str]) -> pl.Series:
    return pl.select(pl.when(~column.is_in(blanks)).then(column)).to_series().alias(column.name)


def _ids(column: pl.Series, file: str) -> pl.Series:
    distinct = column.drop_nulls().unique()
    if (rounded := distinct.filter(distinct.str.contains(r"^\d[.,]\d+E\+\d+$"))).len():
        raise ChurnhouseError(
            f"{column.name} in {file} holds {rounded.min()!s}: a spreadsheet has rounded long ids, "
            "so that different ones may look alike. Export the column as text."
        )
    # ="007" is how a file protects leading zeros, and 7.0 is how pandas saves ids with gaps.
    if distinct.str.contains(r'^=".*"$').any():
        return column.str.replace(r'^="(.*)"$', "${1}")
    return column.str.strip_suffix(".0") if distinct.str.contains(r"^\d+\.0$").all() else column
