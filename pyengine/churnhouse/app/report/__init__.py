"""report.html: one offline page, made from the public tables alone."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from churnhouse.app.report import answer
from churnhouse.app.report.page import Page
from churnhouse.app.report.rendering import render
from churnhouse.app.report.source import open_source

__all__ = ["write_report"]


def write_report(database: DuckDBPyConnection, path: Path) -> None:
    """`database` finds the public tables by their bare names. It may be read-only."""
    source = open_source(database)
    page = Page(
        answer=answer.summarise(source),
        segments=source.segments,
        segments_left_out=source.segments_left_out,
        opening=[],
        by_segment=[],
        closing=[],
    )
    path.write_bytes(render(page).encode())
