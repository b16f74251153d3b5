"""How long customers last, how fast they leave, and how many will."""

import math
from functools import partial

from churnhouse.app.report import figures, words
from churnhouse.app.report.figures import BLUE, GREY, PALE_BLUE, PALE_RUST, RUST
from churnhouse.app.report.page import Chart, Figure, Section, draw_each
from churnhouse.app.report.source import Row, Segment, Source

MOST_POINTS, MOST_ROWS = 200, 12
# A group without leavers has an all but endless interval, which would squash the others.
WIDEST = 100
PER = 1000
_NEEDS_LIFETIMES = "Needs events, subscriptions or lifetimes in which customers have been followed."


def forecast(source: Source) -> Section:
    groups = source.by_segment("churn_forecast", "order by period_start")

    def draw(column: str, name: str, rows: list[Row]) -> Figure:
        x = [words.period(row["period_start"], source.period) for row in rows]
        trace = figures.bars(name, x, figures.series(rows, column), PALE_RUST)
        trace["error_y"] = figures.whiskers(rows, column, RUST)
        return figures.figure([trace], figures.names_axis(), figures.amount_axis())

    priced = [[row for row in rows if row["revenue_lost"] is not None] for rows in groups]
    return Section(
        "Forecast",
        "When they will leave",
        [
            Chart(
                f"Expected leavers by {source.period}",
                "How many of today's customers are expected to leave in each. "
                "The first bar counts only the days still to come.",
                draw_each(partial(draw, "churners", "Leavers"), *groups),
            ),
            Chart(
                "Revenue that leaves with them",
                f"What each {source.period}'s leavers now bring in 30 days. "
                "The whiskers show the likely range.",
                draw_each(partial(draw, "revenue_lost", "Revenue"), *priced),
            ),
        ],
        "Needs events or subscriptions, with enough history to train the survival forest.",
    )


def curves(source: Source) -> Section:
    # The last row in each slice of time: more would not show.
    groups = source.by_segment(
        "churn_survival_curves",
        f"""select segment, max(duration) as time, count(*) as merged,
            arg_max(columns('^survival|median_remaining'), duration)
        group by segment, ceil({MOST_POINTS} * duration / (select max(duration) from churn_survival_curves))
        order by time""",
    )
    is_thinned = any(row["merged"] > 1 for rows in groups for row in rows)
    x = f"{source.time_unit.capitalize()}s as a customer"

    def lasting(rows: list[Row]) -> Figure:
        if rows[0]["time"] > 0:
            rows = [{"time": 0, "survival": 1, "survival_low": 1, "survival_high": 1}, *rows]
        times = figures.series(rows, "time")
        line = figures.line("Still here", times, figures.series(rows, "survival"), BLUE, shape="hv")
        traces = [*figures.band(times, rows, "survival", BLUE, shape="hv"), line]
        return figures.figure(traces, figures.amount_axis(x), figures.share_axis(range=[0, 1.04]))

    def remaining(rows: list[Row]) -> Figure:
        times, medians = figures.series(rows, "time"), figures.series(rows, "median_remaining")
        y = figures.amount_axis(f"Further {source.time_unit}s")
        return figures.figure(
            [figures.line("Median", times, medians, BLUE)], figures.amount_axis(x), y
        )

    halved = [[row for row in rows if row["median_remaining"] is not None] for rows in groups]
    return Section(
        "Survival",
        "How long customers last",
        [
            Chart(
                "Survival curve",
                "The share of customers who are still here after each length of time. "
                "Where it is steep, many leave.",
                figures.against_everyone(lasting, groups),
                f"Drawn in up to {MOST_POINTS} steps; churn_survival_curves has all." * is_thinned,
            ),
            Chart(
                "Time left",
                "For customers who have lasted this long, how much longer until half have left. "
                "If it rises, loyalty builds.",
                figures.against_everyone(remaining, halved),
            ),
        ],
        _NEEDS_LIFETIMES,
    )


def rates(source: Source) -> Section:
    groups = source.by_segment("churn_rates", "where rate > 0 order by tenure_from")
    unit = f"Leavers per {PER:,} customers per {source.time_unit}"

    def by_tenure(rows: list[Row]) -> Figure:
        x = [row["tenure_band"].replace("-", "–") for row in rows]
        trace = figures.bars("Rate", x, figures.series(rows, "rate", PER), PALE_BLUE)
        trace["error_y"] = figures.whiskers(rows, "rate", BLUE, PER)
        tenure = figures.names_axis(f"{source.time_unit.capitalize()}s as a customer", nticks=None)
        return figures.figure(
            [trace], tenure | {"tickangle": "auto"}, figures.amount_axis(unit), height=320
        )

    def pick(is_overall: bool) -> list[list[Row]]:
        return [[r for r in rows if (r["tenure_band"] == "all") == is_overall] for rows in groups]

    return Section(
        "Rates",
        "How fast they leave",
        [
            Chart(
                "Before and after the data",
                "The wide curve (the prior) shows the rates allowed for beforehand. The line and "
                "band (the posterior) show what the data leaves of them.",
                draw_each(partial(_prior_and_posterior, unit), *pick(True)),
            ),
            Chart(
                "By tenure",
                "The rate of leaving at each stage of a customer's life. "
                "If the bars fall, those who last become safer.",
                draw_each(by_tenure, *pick(False)),
            ),
        ],
        _NEEDS_LIFETIMES,
    )


def _prior_and_posterior(unit: str, rows: list[Row]) -> Figure:
    (row,) = rows
    reach = min(2.5 * row["prior_sd"], math.log(1e6))  # a very vague prior is cut off
    offsets = [reach * step / 25 for step in range(-25, 26)]
    x = [figures.short(PER * row["prior_rate"] * math.exp(offset)) for offset in offsets]
    y = [figures.short(math.exp(-((offset / row["prior_sd"]) ** 2) / 2)) for offset in offsets]
    prior = figures.line("Prior", x, y, GREY)
    prior |= {"fill": "tozeroy", "fillcolor": "rgba(163,171,182,0.16)", "hoverinfo": "skip"}
    low, rate, high = (figures.short(PER * row[c]) for c in ("rate_low", "rate", "rate_high"))
    said = words.with_interval(row, "rate", lambda value: words.number(PER * value))
    band = {
        "type": "scatter",
        "mode": "none",
        "x": [low, low, high, high],
        "y": [0, 1.1, 1.1, 0],
        "fill": "toself",
        "fillcolor": "rgba(35,96,143,0.25)",
        "showlegend": False,
    }
    shown = [value for value in (*x, low, high) if value]
    posterior = figures.line(f"Posterior: {said}", [rate, rate], [0, 1.1], BLUE, dash="solid")
    return figures.figure(
        [prior, band, posterior],
        figures.ratio_axis(unit, min(shown), max(shown)),
        {"visible": False, "fixedrange": True, "range": [0, 1.12]},
        hovermode=False,
        height=320,
    )


def differences(source: Source) -> Section:
    segments = source.rows(
        "churn_rates",
        f"""select *, count(*) over () as total where tenure_band = 'all' and rate_ratio > 0
        order by exposure desc, segment_name, segment_value limit {MOST_ROWS}""",
    )
    segments.sort(key=lambda row: (row["segment_name"], -row["rate_ratio"]))
    labels = [Segment(row["segment_name"], row["segment_value"]).label for row in segments]
    features = source.rows(
        "churn_hazard_ratios",
        "select *, count(*) over () as total where hazard_ratio > 0 and isfinite(hazard_ratio) "
        f"order by p_value, feature limit {MOST_ROWS}",
    )
    features.sort(key=lambda row: -row["hazard_ratio"])
    return Section(
        "Differences",
        "Who leaves faster",
        [
            Chart(
                "Each segment against the rest",
                "How many times as fast each leaves as the others of the same tenure. "
                "A grey dot could be chance.",
                draw_each(partial(_ratios, "rate_ratio", labels), segments),
                words.capped(segments, "the largest {}", "churn_rates"),
            ),
            Chart(
                "Each attribute, all else equal",
                "How many times as fast such customers leave, by Cox regression. "
                "These are associations, not causes.",
                draw_each(partial(_ratios, "hazard_ratio", list(map(_versus, features))), features),
                words.capped(features, "the clearest {}", "churn_hazard_ratios"),
            ),
        ],
        "Needs attributes, in a customers input or as further columns, and the segments setting.",
    )


def _versus(row: Row) -> str:
    name, is_category, value = row["feature"].partition("=")
    if not is_category:
        return f"{name}, per unit"
    return f"{name}: {value} vs {row['compared_with'].removeprefix(name + '=')}"


def _ratios(column: str, names: list[str], rows: list[Row]) -> Figure:
    def colour(row: Row) -> str:
        is_faster, is_slower = (row[f"{column}_low"] or 0) > 1, (row[f"{column}_high"] or 1) < 1
        return RUST if is_faster else BLUE if is_slower else GREY

    ends = [row[column + end] or 1 for row in rows for end in ("_low", "", "_high")]
    low, high = min(1, *ends), max(1, *ends)
    return figures.ranking(
        rows,
        names,
        column,
        figures.ratio_axis("← slower · faster →", max(low, 1 / WIDEST), min(high, WIDEST), "×"),
        [colour(row) for row in rows],
        lambda row: words.with_interval(row, column, words.number),
        shapes=[figures.rule(1)],
    )
