"""report.html: one offline page, made from the public tables alone."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from churnhouse.app.report import (
    accuracy,
    actions,
    answer,
    explanations,
    lifecycle,
    quality,
    survival,
)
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
        opening=[actions.contacts(source)],
        by_segment=[
            survival.forecast(source),
            lifecycle.silence(source),
            lifecycle.cohorts(source),
            lifecycle.revenue(source),
            survival.curves(source),
            survival.rates(source),
        ],
        closing=[
            survival.differences(source),
            explanations.clusters(source),
            explanations.drivers(source),
            explanations.patterns(source),
            accuracy.outcomes(source),
            accuracy.models(source),
            actions.campaigns(source),
            quality.problems(source),
        ],
    )
    path.write_bytes(render(page).encode())
