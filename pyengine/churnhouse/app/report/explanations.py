"""What the models have learned: kinds of customer, drivers and patterns of activity."""

import json
from functools import partial

from churnhouse.app.report import figures, words
from churnhouse.app.report.figures import BLUE, GREY, PALE_BLUE, RUST
from churnhouse.app.report.page import Chart, Column, Figure, Section, Table, draw_each
from churnhouse.app.report.source import Row, Source

MOST_FEATURES, MOST_LAGS = 10, 180
_DAYS = "Days before the snapshot"


def clusters(source: Source) -> Section:
    rows = source.rows("churn_clusters", "order by cluster, feature")
    sizes = {row["cluster"]: row["customers"] for row in rows}
    relied_on = source.rows("churn_drivers", "where method = 'permutation'")
    weights = {row["feature"]: row["importance"] or 0 for row in relied_on}
    typical = {(row["cluster"], row["feature"]): _typical(row) for row in rows}

    def interest(feature: str) -> tuple[bool, float, str]:
        is_alike = len({typical.get((cluster, feature)) for cluster in sizes}) == 1
        return is_alike, -weights.get(feature, 0), feature

    features = sorted({row["feature"] for row in rows}, key=interest)
    shown = features[:MOST_FEATURES]
    columns = [
        Column(
            f"Cluster\N{NO-BREAK SPACE}{c}",
            [words.number(size), *(typical.get((c, f), "") for f in shown)],
        )
        for c, size in sizes.items()
    ]
    names = Column("", ["Customers", *map(words.feature, shown)], "name")
    table = Table(
        "The typical customer of each cluster",
        "Medians, or the commonest category. Features that differ and matter to survival come first.",
        [names, *columns] if rows else [],
        words.capped([{"total": len(features)}] * len(shown), "{} features", "churn_clusters"),
    )
    fits = source.rows("churn_models", "where model_name = 'hybrid_forest' and status = 'trained'")
    details = json.loads(fits[0]["details"] or "{}") if fits else {}
    return Section(
        "Clusters",
        "Kinds of customer",
        [
            table,
            Chart(
                "How many clusters",
                "The lowest BIC picks the number; clusters too small to model are then merged.",
                [_by_clusters("BIC", details.get("bic"))],
            ),
            Chart(
                "The elbow",
                "How scattered the clusters are. Past the bend, more of them add little.",
                [_by_clusters("Inertia", details.get("inertia"))],
            ),
        ],
        "Needs the hybrid_forest model, and enough customers who left to train it.",
    )


def _typical(row: Row) -> str:
    if row["typical_number"] is None:
        return row["typical_value"] or ""
    return words.number(row["typical_number"])


def _by_clusters(name: str, values: list[float] | None) -> Figure | None:
    if not values or len(values) < 2:
        return None
    x = list(range(1, len(values) + 1))
    trace = figures.line(name, x, [figures.short(value) for value in values], BLUE)
    y = figures.amount_axis(name) | {"rangemode": "normal"}
    return figures.figure([trace], figures.axis("Clusters", dtick=1), y, height=220)


def drivers(source: Source) -> Section:
    def strongest(
        title: str, reading: str, where: str, x: str, up: str = PALE_BLUE, down: str = GREY
    ) -> Chart:
        rows = source.rows(
            "churn_drivers",
            f"""select method, path, feature, sum(importance) as importance, count(*) over () as total
            where {where} and isfinite(importance) group by method, path, feature
            order by abs(sum(importance)) desc, feature limit {MOST_FEATURES}""",
        )
        note = words.capped(rows, "the strongest {}", "churn_drivers")
        return Chart(title, reading, draw_each(partial(_bars, x, up, down), rows), note)

    by_day = _by_day(
        source, "churn_drivers", "importance", "method = 'saliency' and path = 'activity'"
    )
    days = source.rows("churn_drivers", "where method = 'time_filter' order by lag")
    return Section(
        "Drivers",
        "What the models look at",
        [
            strongest(
                "Survival forest: importance",
                "How much accuracy it loses when a feature is shuffled.",
                "method = 'permutation' and importance > 0",
                "Fall in C-index",
            ),
            strongest(
                "XGBoost: gain",
                "Each feature's share of what the trees learned. A kind of activity counts with all its days.",
                "method = 'gain'",
                "Share of gain",
            ),
            Chart(
                "BLA network: saliency of activity",
                "The darker a cell, the more the score moves with that activity on that day.",
                draw_each(partial(_days_by_feature, None), by_day),
                _days_note(by_day, "churn_drivers"),
            ),
            strongest(
                "BLA network: saliency of features",
                "More of a feature raises the risk if its bar points right, and lowers it if left.",
                "method = 'saliency' and path != 'activity'",
                "← lowers risk · raises risk →",
                RUST,
                BLUE,
            ),
            Chart(
                "Readable CNN: which days matter",
                "Above zero, activity on that day goes with staying. The band is one standard "
                "deviation over ten trainings.",
                draw_each(_time_filter, days),
            ),
            strongest(
                "Readable CNN: which activity matters",
                "Activity whose bar points right goes with staying, and left with leaving.",
                "method = 'measure_filter'",
                "← leaving · staying →",
                BLUE,
                RUST,
            ),
        ],
        "Needs a trained model: three horizons of history, with customers who left and who stayed.",
    )


def _bars(title: str, up: str, down: str, rows: list[Row]) -> Figure:
    # Those of the activity path are the user's event types, which keep their spelling.
    names = [r["feature"] if r["path"] == "activity" else words.feature(r["feature"]) for r in rows]
    return figures.ranking(
        rows,
        names,
        "importance",
        figures.axis(title, "~%" if rows[0]["method"] == "gain" else "~g"),
        [up if row["importance"] > 0 else down for row in rows],
        lambda row: words.number(row["importance"]),
    )


def _time_filter(rows: list[Row]) -> Figure:
    for row in rows:
        spread = row["spread"] or 0
        row |= {
            "importance_low": row["importance"] - spread,
            "importance_high": row["importance"] + spread,
        }
    x = [row["lag"] for row in rows]
    line = figures.line("Weight", x, figures.series(rows, "importance"), BLUE)
    return figures.figure(
        [*figures.band(x, rows, "importance", BLUE), line],
        figures.axis(_DAYS, autorange="reversed"),
        figures.amount_axis("Weight"),
    )


def _by_day(source: Source, table: str, column: str, where: str) -> list[Row]:
    """A grid's strongest features. Neighbouring lags are averaged where there are too many."""
    return source.rows(
        table,
        f"""semi join (
            select feature from {table} where {where} group by feature
            order by sum(abs({column})) desc, feature limit {MOST_FEATURES}
        ) using (feature)
        inner join (
            select lag, (row_number() over (order by lag) - 1) // ceil(count(*) over () / {MOST_LAGS})::integer as step
            from {table} where {where} group by lag
        ) using (lag)
        select feature, min(lag) as lag, avg({column}) as value, count(*) as merged,
            (select count(distinct feature) from {table} where {where}) as features
        where {where} group by feature, step""",
    )


def _days_note(rows: list[Row], table: str) -> str:
    kept = {row["feature"]: {"total": row["features"]} for row in rows}
    note = words.capped(list(kept.values()), "the strongest {} measures", table)
    return note + " Neighbouring days are averaged." * any(row["merged"] > 1 for row in rows)


def _days_by_feature(highest: float | None, rows: list[Row]) -> Figure:
    lags, features, values = figures.grid(rows, "lag", "feature", "value")
    tip = "%{x} days before: %{z:.2~g}<extra></extra>"
    trace = figures.heat(lags, list(range(len(features))), values, figures.BLUES, "~g")
    return figures.figure(
        [trace | {"hovertemplate": tip} | ({"zmin": 0, "zmax": highest} if highest else {})],
        figures.axis(_DAYS, autorange="reversed"),
        figures.rows_axis(features),
        height=80 + figures.ROW_HEIGHT * max(len(features), 3),
        hovermode="closest",
    )


def patterns(source: Source) -> Section:
    def unit(cohort: str, who: str, number: int) -> Chart:
        where = f"cohort = '{cohort}' and unit = {number}"
        rows = _by_day(source, "churn_patterns", "intensity", where)
        return Chart(
            f"{who}: pattern {number}",
            "The darker a cell, the more of that activity on that day.",
            draw_each(partial(_days_by_feature, 1), rows),
            _days_note(rows, "churn_patterns"),
        )

    cohorts = {"churned": "Leavers", "retained": "Stayers"}
    units = source.rows("churn_patterns", "select distinct unit order by unit")
    return Section(
        "Patterns",
        "How leavers and stayers behaved",
        [unit(cohort, who, row["unit"]) for row in units for cohort, who in cohorts.items()],
        "Needs an events input and the cnn model, with enough customers who left and who stayed.",
        "The main shapes that an autoencoder finds in each group's activity, strongest first, on one scale. "
        "Look for one that leavers have and stayers don't.",
    )
