"""Reads the public tables, and picks the segments that the page has room for."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

Row = dict[str, Any]

MOST_SEGMENTS = 30
_SIZES = {
    "churn_survival_curves": "at_risk",
    "churn_inactivity_pivot": "customers",
    "churn_cohorts": "customers",
    "churn_forecast": "churners",
    "churn_revenue_movements": "0",
}
_PERIOD_STARTS = {
    "churn_inactivity_pivot": "period_start",
    "churn_cohorts": "cohort_start",
    "churn_forecast": "period_start",
    "churn_revenue_movements": "period_start",
}
_LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}


@dataclass(frozen=True)
class Segment:
    name: str
    value: str

    @property
    def label(self) -> str:
        return "Everyone" if self == EVERYONE else f"{self.name}: {self.value}"


EVERYONE = Segment("all", "all")


@dataclass(frozen=True)
class Source:
    database: DuckDBPyConnection
    tables: frozenset[str]
    run: Row
    """The row of churn_summary."""
    period: str
    segments: list[Segment]
    """Everyone comes first."""
    segments_left_out: int

    @property
    def is_timeless(self) -> bool:
        return self.run["churn_defined_by"] == "lifetimes"

    @property
    def time_unit(self) -> str:
        return "time unit" if self.is_timeless else "day"

    def rows(self, table: str, clause: str = "", **parameters: object) -> list[Row]:
        """`from table clause`. Results published by an older version may lack the table."""
        if table not in self.tables:
            return []
        return _fetch(self.database, f"from {table} {clause}", parameters)

    def by_segment(self, table: str, clause: str) -> list[list[Row]]:
        """The rows of each shown segment. `clause` must keep `segment`, its place in the list."""
        shown = """
            inner join (
                select unnest($names) as segment_name, unnest($labels) as segment_value,
                    unnest(range(len($names))) as segment
            ) using (segment_name, segment_value)"""
        names, labels = [s.name for s in self.segments], [s.value for s in self.segments]
        groups: list[list[Row]] = [[] for _ in self.segments]
        for row in self.rows(table, f"{shown} {clause}", names=names, labels=labels):
            groups[row["segment"]].append(row)
        return groups


def open_source(database: DuckDBPyConnection) -> Source:
    (run,) = _fetch(database, "from churn_summary")
    tables = frozenset(row["name"] for row in _fetch(database, "show tables"))
    return Source(database, tables, run, _period(database), *_segments(database))


def _fetch(database: DuckDBPyConnection, query: str, parameters: Row | None = None) -> list[Row]:
    result = database.execute(query, parameters or None)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _period(database: DuckDBPyConnection) -> str:
    """No public table holds the setting, but the spacing of their dates shows it."""
    starts = " union ".join(f"select {day} from {table}" for table, day in _PERIOD_STARTS.items())
    steps = f"select day - lag(day) over (order by day) as days from ({starts}) as starts(day)"
    days = _fetch(database, f"select min(days) as days from ({steps})")[0]["days"]
    return next((name for name, most in _LONGEST_DAYS.items() if days and days <= most), "period")


def _segments(database: DuckDBPyConnection) -> tuple[list[Segment], int]:
    """Each attribute's largest values in turn, so that one with many values crowds out no other."""
    sizes = " union all ".join(
        f"select segment_name, segment_value, {size} as size from {table}"
        for table, size in _SIZES.items()
    )
    rows = _fetch(
        database,
        f"""
        select segment_name, segment_value, count(*) over () as total,
            row_number() over (partition by segment_name order by max(size) desc, segment_value) as place
        from ({sizes}) where (segment_name, segment_value) != ('all', 'all')
        group by segment_name, segment_value order by place, segment_name limit {MOST_SEGMENTS}""",
    )
    rows.sort(key=lambda row: row["segment_name"])
    segments = [Segment(row["segment_name"], row["segment_value"]) for row in rows]
    return [EVERYONE, *segments], rows[0]["total"] - len(rows) if rows else 0
