"""Numbers, dates and names as a reader would write them."""

import datetime
from collections.abc import Callable

from churnhouse.app.report.source import Row


def number(value: float) -> str:
    """Whole from 100 up, and to three digits below."""
    text = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4) + 0:.3g}"
    return text.replace("-", "−")


def amount(value: float) -> str:
    """For a column whose decimal points should line up."""
    return f"{value:,.2f}".replace("-", "−")


def estimate(value: float) -> str:
    """An expected count, whose decimals would claim too much."""
    return number(round(value, 0 if abs(value) >= 10 else 1))


def percent(share: float) -> str:
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.1%}" if 0 < abs(share) < 0.1 else f"{share:.0%}"


def score(value: float) -> str:
    return f"{value:.3f}".replace("-", "−")


def count(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def with_interval(row: Row, column: str, write: Callable[[float], str]) -> str:
    value, low, high = row[column], row[f"{column}_low"], row[f"{column}_high"]
    if value is None:
        return ""
    if low is None or high is None:
        return write(value)
    return f"{write(value)} ({write(low)} to {write(high)})"


def date(day: datetime.date) -> str:
    return f"{day.day} {day:%b %Y}"


def period(start: datetime.date, length: str) -> str:
    if length == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    return {"year": f"{start:%Y}", "month": f"{start:%b %Y}"}.get(length) or date(start)


def feature(name: str) -> str:
    """The package's own features as words; a user's `input:column` keeps its spelling."""
    _, is_users, column = name.partition(":")
    return column if is_users else name.replace("_", " ")


def capped(rows: list[Row], what: str, table: str) -> str:
    """Says if `rows` are fewer than the `total` that each holds. `what` has `{}` for both numbers."""
    if not rows or rows[0]["total"] <= len(rows):
        return ""
    shown = what.format(f"{len(rows):,} of {rows[0]['total']:,}")
    return f"Shows {shown}; {table} has all."


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."
