"""What has happened so far: silences, cohorts and recurring revenue."""

from functools import partial

from churnhouse.app.report import figures, words
from churnhouse.app.report.figures import BLUE, GREY, PALE_BLUE, PALE_RUST, RUST
from churnhouse.app.report.page import Chart, Figure, Section, draw_each
from churnhouse.app.report.source import Row, Source

MOST_PERIODS, MOST_POINTS = 30, 120
# A cancellation rate comes without an interval, so one from a handful would mislead.
FEWEST_SUBSCRIBERS = 30
_MOVEMENTS = [
    ("New", "new", 1, BLUE),
    ("Expansion", "expansion", 1, "#5b8fb8"),
    ("Reactivated", "reactivated", 1, "#aecbe0"),
    ("Churned", "churned", -1, RUST),
    ("Contraction", "contraction", -1, PALE_RUST),
    ("Completed", "completed", -1, GREY),
]


def _latest(source: Source, table: str, start: str, where: str) -> tuple[list[list[Row]], str]:
    """Each segment's rows for the latest periods, and a note if there are earlier ones."""
    starts = source.rows(
        table,
        f"select {start} as start, count(*) over () as total where {where} "
        f"group by {start} order by start desc limit {MOST_PERIODS}",
    )
    since = f"{start} >= '{starts[-1]['start']}'" if starts else "false"
    note = words.capped(starts, f"the latest {{}} {source.period}s", table)
    return source.by_segment(table, f"where {where} and {since} order by {start}"), note


def _first(source: Source, table: str, step: str, most: int, where: str = "true") -> str:
    """A note if `step` runs past what is shown."""
    steps = source.rows(
        table,
        f"select count(*) over () as total where {where} group by {step} limit {most}",
    )
    return words.capped(steps, f"the first {{}} {source.period}s", table)


def silence(source: Source) -> Section:
    period, pivot, curve = source.period, "churn_inactivity_pivot", "churn_inactivity_curve"
    rated = "continuation_rate is not null"
    cells, note = _latest(
        source, pivot, "period_start", f"{rated} and inactive_periods between 1 and {MOST_PERIODS}"
    )
    if _first(source, pivot, "inactive_periods", MOST_PERIODS, rated):
        note += f" Silences of over {MOST_PERIODS} {period}s are left out."
    points = source.by_segment(
        curve,
        f"where inactive_periods < {MOST_POINTS} and inactive_periods <= curve_limit "
        "order by inactive_periods",
    )
    return Section(
        "Silence",
        "When silence means gone",
        [
            Chart(
                "The chance that a silence goes on",
                f"Each cell is the share of customers whose silence grew by one more {period}. "
                "Where the rows turn dark, few come back.",
                draw_each(partial(_pivot, period), *cells),
                note,
            ),
            Chart(
                "The chance of being gone",
                f"After this many silent {period}s, the chance that the silence lasts until the "
                "limit at the right, which counts as gone.",
                draw_each(partial(_curve, period), *points),
                _first(
                    source,
                    curve,
                    "inactive_periods",
                    MOST_POINTS,
                    "inactive_periods <= curve_limit",
                ),
            ),
        ],
        "Needs an events input that spans a few complete periods.",
    )


def _pivot(period: str, rows: list[Row]) -> Figure:
    starts, lengths, rates = figures.grid(
        rows, "period_start", "inactive_periods", "continuation_rate"
    )
    counts = figures.grid(rows, "period_start", "inactive_periods", "previous_customers")[2]
    tip = "%{x}, silence of %{y}<br>%{z:.0%} of %{customdata:,} stayed silent<extra></extra>"
    x = [words.period(start, period) for start in starts]
    trace = figures.heat(x, lengths, rates, figures.RUSTS, ".0%", zmin=0, zmax=1)
    return figures.figure(
        [trace | {"customdata": counts, "hovertemplate": tip}],
        figures.names_axis(),
        figures.steps_axis(f"Silent {period}s", lengths, autorange="reversed", showgrid=False),
        hovermode="closest",
    )


def _curve(period: str, rows: list[Row]) -> Figure:
    x = [row["inactive_periods"] for row in rows]
    traces = [
        *figures.band(x, rows, "churn_probability", RUST),
        figures.line("Gone", x, figures.series(rows, "churn_probability"), RUST),
    ]
    if judged := [row for row in rows if (row["subscribers"] or 0) >= FEWEST_SUBSCRIBERS]:
        silences = [row["inactive_periods"] for row in judged]
        rates = figures.series(judged, "cancellation_rate")
        traces.append(figures.line("Subscribers who then cancel", silences, rates, BLUE))
    return figures.figure(
        traces, figures.steps_axis(f"Silent {period}s", x), figures.share_axis(range=[0, 1.04])
    )


def cohorts(source: Source) -> Section:
    period, table = source.period, "churn_cohorts"
    cells, note = _latest(
        source, table, "cohort_start", f"retention_rate is not null and age < {MOST_PERIODS}"
    )
    averages = source.by_segment(
        table,
        f"select segment, age, max(average_retention_rate) as rate where age < {MOST_POINTS} "
        "group by all having rate is not null order by age",
    )
    return Section(
        "Cohorts",
        "Do newer customers stay longer?",
        [
            Chart(
                "Retention by cohort",
                f"Each row follows the customers who began in one {period}. Read down a column "
                "to compare cohorts at the same age: darker is better.",
                draw_each(partial(_cohort_grid, period), *cells),
                note,
            ),
            Chart(
                "Average retention",
                "All cohorts pooled by age. A curve that flattens shows a loyal core; "
                "its far end rests on the oldest cohorts alone.",
                figures.against_everyone(partial(_average, period), averages),
                _first(source, table, "age", MOST_POINTS, "average_retention_rate is not null"),
            ),
        ],
        "Needs events or subscriptions, with customers who began in a complete period.",
    )


def _cohort_grid(period: str, rows: list[Row]) -> Figure:
    ages, starts, rates = figures.grid(rows, "age", "cohort_start", "retention_rate")
    sizes = figures.grid(rows, "age", "cohort_start", "customers")[2]
    tip = "%{y} cohort, age %{x}<br>%{z:.0%} of %{customdata:,} retained<extra></extra>"
    y = [words.period(start, period) for start in starts]
    trace = figures.heat(ages, y, rates, figures.BLUES, ".0%", zmin=0, zmax=1)
    return figures.figure(
        [trace | {"customdata": sizes, "hovertemplate": tip}],
        figures.steps_axis(f"{period.title()}s since the start", ages),
        figures.names_axis(autorange="reversed", nticks=9),
        hovermode="closest",
    )


def _average(period: str, rows: list[Row]) -> Figure:
    x = [row["age"] for row in rows]
    return figures.figure(
        [figures.line("Retained", x, figures.series(rows, "rate"), BLUE)],
        figures.steps_axis(f"{period.title()}s since the start", x),
        figures.share_axis(range=[0, 1.04]),
    )


def revenue(source: Source) -> Section:
    groups, note = _latest(source, "churn_revenue_movements", "period_start", "true")
    if any(row["is_provisional"] for row in groups[0]):
        note += " Pale bars are provisional: customers who just left may still renew."
    return Section(
        "Revenue",
        "Where recurring revenue came from and went",
        [
            Chart(
                "Movements",
                "Gains in monthly recurring revenue stand above the line, and losses hang below.",
                draw_each(partial(_movements, source.period), *groups),
                note,
            ),
            Chart(
                "Monthly recurring revenue",
                f"What subscribers were paying a month, at the end of each {source.period}.",
                draw_each(partial(_closing, source.period), *groups),
            ),
        ],
        "Needs a subscriptions input with monthly_amount.",
    )


def _movements(period: str, rows: list[Row]) -> Figure:
    x = [words.period(row["period_start"], period) for row in rows]
    opacity = [0.45 if row["is_provisional"] else 1 for row in rows]
    traces = [
        figures.bars(name, x, figures.series(rows, column, sign), colour, opacity=opacity)
        for name, column, sign, colour in _MOVEMENTS
        if column in ("new", "churned") or any(row[column] for row in rows)
    ]
    return figures.figure(
        traces, figures.names_axis(), figures.amount_axis(), barmode="relative", showlegend=True
    )


def _closing(period: str, rows: list[Row]) -> Figure:
    x = [words.period(row["period_start"], period) for row in rows]
    trace = figures.bars("Revenue", x, figures.series(rows, "closing"), PALE_BLUE)
    return figures.figure([trace], figures.names_axis(), figures.amount_axis())
