"""What the page is made of. All text here is plain: the template escapes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from churnhouse.app.report.source import Row, Segment

Figure = dict[str, Any]
"""A figure as plotly.js takes it."""
Width = Literal["third", "half", "two-thirds", "full"]


@dataclass(frozen=True)
class Chart:
    title: str
    reading: str
    """How to read it."""
    figures: list[Figure | None]
    """One for each of the page's segments, or a single one. None where there is no data."""
    note: str = ""
    width: Width = "half"

    def __bool__(self) -> bool:
        return any(self.figures)


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    kind: Literal["number", "name", "prose"] = "number"
    """On a phone, a table with prose becomes a list of cards."""


@dataclass(frozen=True)
class Table:
    title: str
    reading: str
    columns: list[Column]
    note: str = ""
    width: Width = "full"

    def __bool__(self) -> bool:
        return bool(self.filled_columns)

    @property
    def filled_columns(self) -> list[Column]:
        return [column for column in self.columns if any(column.cells)]


@dataclass(frozen=True)
class Section:
    name: str
    """One word, for the menu and the anchor."""
    title: str
    blocks: list[Chart | Table]
    when_empty: str
    """Which input would fill it."""
    lead: str = ""

    def __bool__(self) -> bool:
        return any(self.blocks)


@dataclass(frozen=True)
class Tile:
    label: str
    figure: str
    detail: str
    section: str
    """The name of the section that says more."""


@dataclass(frozen=True)
class Answer:
    dateline: str
    headline: str
    definition: str
    is_simulated: bool
    tiles: list[Tile] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    answer: Answer
    segments: list[Segment]
    segments_left_out: int
    opening: list[Section]
    by_segment: list[Section]
    """The sections that the segment switcher changes."""
    closing: list[Section]


def draw_each(draw: Callable[[list[Row]], Figure], *groups: list[Row]) -> list[Figure | None]:
    return [draw(rows) if rows else None for rows in groups]


def cells(rows: list[Row], column: str, write: Callable[[Any], str] = str) -> list[str]:
    return ["" if row[column] is None else write(row[column]) for row in rows]
