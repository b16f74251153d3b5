"""Reads dates and times however they are spelt, and never guesses between day and month."""

import datetime
from collections.abc import Iterable

import polars as pl

from churnhouse_udfs.errors import ChurnhouseError

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    r"(?<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(?<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(?<c>\d{4}|\d{1,2})\.?"
    r"(?:(?:t|,? +(?:at )?)(?<hour>\d{1,2})[:.](?<minute>\d\d)(?:[:.]\d\d(?:[.,]\d+)?)?"
    r"\s*(?<half>[ap])?(?:\.?m\.?)?\s*(?<zone>z|utc|gmt)?\s*"
    r"(?:(?<sign>[+-])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?$"
)
_ORDERS = {"dmy": "cba", "mdy": "cab", "ymd": "abc"}
"""Which parts are the year, the month and the day."""
_EXCEL_DAY_OF_1970 = 25569


def read_dates(columns: Iterable[pl.Series], order: str | None, file: str) -> list[pl.Series]:
    """Each column as timestamps. Where some can't be read, or only some have a zone, it comes as
    ISO text, with the unreadable ones as they were so that the models can report them.

    Day and month are told apart by all the columns together.
    """
    columns = list(columns)
    plain = [_plain(column) for column in columns]
    parts = [_parts(c) if quick is None else None for c, quick in zip(columns, plain, strict=True)]
    spelt = [frame for frame in parts if frame is not None]
    settled = _settle_order(pl.concat(spelt), order, file) if spelt else "ymd"
    return [
        quick if quick is not None else _assemble(column, frame, settled)  # type: ignore[arg-type]
        for column, quick, frame in zip(columns, plain, parts, strict=True)
    ]


def looks_like_dates(column: pl.Series) -> bool:
    known = column.drop_nulls().str.to_lowercase()
    if known.is_empty() or not known.str.contains(_PARTS).all():
        return False
    # A version such as 1.2.10 has the shape of a date.
    return not known.str.contains(r"^\d\d?\.\d\d?\.\d$|^\d\.\d\d?\.\d\d$").any()


def _plain(column: pl.Series) -> pl.Series | None:
    """The whole column in one ISO form, which is much the fastest to read."""
    if not column.drop_nulls().head(1).str.contains(r"^\d{4}-").all():
        return None
    times = [f"%Y-%m-%d{gap}%H:%M:%S{fraction}" for fraction in ("", "%.f") for gap in " T"]
    for form in ["%Y-%m-%d", *times, *(time + "%#z" for time in times)]:
        if column.drop_nulls().head(1).str.to_datetime(form, strict=False).null_count() == 0:
            parsed = column.str.to_datetime(form, time_unit="us", strict=False)
            is_sound = parsed.null_count() == column.null_count() and (parsed.dt.year() > 99).all()
            if is_sound:
                return parsed
    return None


def _parts(column: pl.Series) -> pl.DataFrame:
    """One row for each distinct text, with the parts that it names."""
    text = (
        pl.col("raw")
        .str.to_lowercase()
        .str.replace(r"^(\d{4})(\d\d)(\d\d)(?:\.0+)?$", "${1}-${2}-${3}")
        .str.replace(
            r"^(\d{4})(\d\d)(\d\d)[t ]?(\d\d):?(\d\d):?(\d\d)", "${1}-${2}-${3} ${4}:${5}:${6}"
        )
    )
    frame = column.drop_nulls().unique().to_frame("raw")
    frame = frame.with_columns(text.str.extract_groups(_PARTS).struct.unnest())
    return frame.with_columns(
        pl.when(pl.col("a").str.contains(r"^\d{4}$"))
        .then(pl.lit("ymd"))
        .when(pl.col("a").str.contains("[a-z]"))
        .then(pl.lit("mdy"))
        .when(pl.col("b").str.contains("[a-z]"))
        .then(pl.lit("dmy"))
        .alias("order")
    )


def _date(order: str) -> pl.Expr:
    year, month, day = (pl.col(part) for part in _ORDERS[order])
    is_whole = pl.when(year.str.len_chars() != 2).then(pl.lit(""))
    century = is_whole.when(year < "69").then(pl.lit("20")).otherwise(pl.lit("19"))
    month = month.str.head(3).replace(_MONTHS, [str(number) for number in range(1, 13)])
    text = pl.format("{}{}-{}-{}", century, year, month, day)
    return pl.when(year.str.len_chars().is_in([2, 4])).then(
        text.str.to_date("%Y-%m-%d", strict=False)
    )


def _settle_order(parts: pl.DataFrame, given: str | None, file: str) -> str:
    open_parts = parts.filter(pl.col("order").is_null()).sort("raw")
    readings = open_parts.select("raw", **{order: _date(order) for order in _ORDERS})
    readings = readings.filter(pl.any_horizontal(pl.col(*_ORDERS).is_not_null()))
    if readings.is_empty():
        return "ymd"
    possible = [order for order in _ORDERS if readings[order].null_count() == 0]
    if given in possible:
        return given
    if not possible:
        if given:  # those that don't fit are set aside and reported
            return given
        clashing = [readings.filter(pl.col(order).is_null())["raw"][0] for order in ("dmy", "mdy")]
        raise ChurnhouseError(
            f"{file} mixes month-first and day-first dates, such as {' and '.join(clashing)}. "
            "Export them in one order."
        )
    # 31/01/24 could be the year 2031, but no log reaches that far ahead.
    if len(possible) > 1 and (readings["ymd"].dt.year() > datetime.date.today().year + 1).any():
        possible = [order for order in possible if order != "ymd"]
    differing = readings.filter(pl.any_horizontal(pl.col(*possible) != pl.col(possible[0])))
    if not differing.is_empty():
        example = differing.row(0, named=True)
        choices = " or ".join(f"--date-order {order} ({example[order]})" for order in possible)
        raise ChurnhouseError(
            f"Every date in {file} can be read in more than one order, such as {example['raw']}. "
            f"Settle it with {choices}."
        )
    return possible[0]


def _assemble(column: pl.Series, parts: pl.DataFrame, settled: str) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    order = pl.col("order").fill_null(settled)
    date = pl.coalesce(pl.when(order == name).then(_date(name)) for name in _ORDERS)
    plain_hour = pl.when(pl.col("half").is_null()).then(number("hour"))
    hour = plain_hour.otherwise(number("hour") % 12 + 12 * (pl.col("half") == "p"))
    offset = (60 * number("zone_hour") + number("zone_minute")) * (
        1 - 2 * pl.col("sign").eq_missing("-")
    )
    # Seconds are dropped: only the day matters, and no zone is offset by part of a minute.
    spelt = date.cast(pl.Datetime("us")) + pl.duration(
        minutes=60 * hour + number("minute") - offset
    )
    spelt = pl.when(number("hour") <= 24, number("minute") < 60).then(spelt)

    # Bare numbers: a spreadsheet's days, or Unix time in seconds or milliseconds.
    value = pl.col("raw").str.replace(",", ".").cast(pl.Float64, strict=False)
    is_serial = value.is_between(20_000, 80_000)
    is_unix = value.is_between(3e8, 4e9) | value.is_between(3e11, 4e12)
    serial = pl.when(is_serial).then((value - _EXCEL_DAY_OF_1970) * 86400)
    seconds = serial.when(is_unix).then(pl.when(value < 4e9).then(value).otherwise(value / 1000))
    counted = pl.from_epoch(seconds.round(3).floor().cast(pl.Int64)).cast(pl.Datetime("us"))

    has_zone = (
        pl.col("zone").is_not_null() | pl.col("sign").is_not_null() | is_unix.fill_null(False)
    )
    read = parts.select("raw", time=pl.coalesce(spelt, counted), has_zone=has_zone)
    if read["time"].null_count() == 0 and read["has_zone"].n_unique() == 1:
        values = read["time"].dt.replace_time_zone("UTC" if read["has_zone"][0] else None)
    else:
        suffix = pl.when("has_zone").then(pl.lit("Z")).otherwise(pl.lit(""))
        iso = pl.col("time").dt.strftime("%Y-%m-%d %H:%M:%S") + suffix
        values = read.select(iso.fill_null(pl.col("raw"))).to_series()
    return column.replace_strict(read["raw"], values, default=None, return_dtype=values.dtype)
