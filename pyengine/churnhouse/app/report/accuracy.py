"""How far to trust the scores: predictions against outcomes, and the models against each other."""

from collections.abc import Callable
from functools import partial

from churnhouse.app.report import figures, words
from churnhouse.app.report.figures import BLUE, GREY, INK, PALE_BLUE
from churnhouse.app.report.page import Chart, Column, Figure, Section, Table, cells, draw_each
from churnhouse.app.report.source import Row, Source
from churnhouse.app.results import UNTRAINED

MOST_DATES = 30
_NEEDS_BACKTESTS = "Needs three horizons of history, with 20 customers who left and 20 who stayed."
_SCORES = {
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "f1": "F1",
    "mcc": "MCC",
    "log_loss": "Log loss",
    "brier": "Brier",
    "c_index": "C-index",
    "integrated_brier": "Integrated Brier",
}
_ERRORS = {
    "leavers_rmse": "Root mean square",
    "leavers_mean_error": "Mean",
    "leavers_median_error": "Median",
}


def _held_out(source: Source) -> dict[str, dict[str, Row]]:
    """Each current model's metrics, on the fold that churn_summary reports."""
    rows = source.rows(
        "churn_model_metrics",
        """where slice = 'all' qualify row_number() over (
            partition by model_id, metric order by split = 'test' desc, fold = 0 desc, fold desc
        ) = 1 order by model_name""",
    )
    metrics: dict[str, dict[str, Row]] = {}
    for row in rows:
        metrics.setdefault(row["model_name"], {})[row["metric"]] = row
    return metrics


def _metric_columns(
    metrics: list[dict[str, Row]], headings: dict[str, str], write: Callable[[float], str]
) -> list[Column]:
    return [
        Column(
            heading, cells([each.get(metric, {"value": None}) for each in metrics], "value", write)
        )
        for metric, heading in headings.items()
    ]


def outcomes(source: Source) -> Section:
    tenths = source.rows(
        "churn_calibration", "where model_name = $name order by bin", name=source.run["model_name"]
    )
    dates = source.rows(
        "churn_score_history",
        f"""select as_of_date, sum(churn_probability) as predicted, count_if(churned)::integer as observed,
            count(*) over () as total
        where churned is not null group by as_of_date order by as_of_date desc limit {MOST_DATES}""",
    )
    forests = {name: each for name, each in _held_out(source).items() if "leavers_rmse" in each}
    by_tenth = partial(
        _pairs,
        [row["bin"] for row in tenths],
        figures.axis("Tenths, from safest to riskiest", dtick=1),
        figures.share_axis("Share who leave"),
    )
    by_date = partial(
        _pairs,
        [words.date(row["as_of_date"]) for row in reversed(dates)],
        figures.names_axis("Date of the scores"),
        figures.amount_axis("Leavers"),
    )
    return Section(
        "Accuracy",
        "Predicted against actual leavers",
        [
            Chart(
                "In the backtest",
                "Customers that the model had not learned from, sorted by their score. "
                "Each pair should match, and the bars should climb steeply.",
                draw_each(by_tenth, tenths),
            ),
            Chart(
                "Since the scores were published",
                "The leavers that each earlier run expected, beside those who then left.",
                draw_each(by_date, dates[::-1]),
                words.capped(dates, "the latest {} dates", "churn_score_history"),
            ),
            Table(
                "Errors over time",
                "By how many leavers the survival forests missed, at each step of held-out "
                "customers' lives. Lower is better.",
                [
                    Column("Model", list(forests), "name"),
                    *_metric_columns(list(forests.values()), _ERRORS, words.amount),
                ],
                width="half",
            ),
        ],
        _NEEDS_BACKTESTS,
    )


def _pairs(x: list[str], x_axis: Row, y_axis: Row, rows: list[Row]) -> Figure:
    traces = [
        figures.bars("Predicted", x, figures.series(rows, "predicted"), PALE_BLUE),
        figures.bars("Actual", x, figures.series(rows, "observed"), INK),
    ]
    return figures.figure(traces, x_axis, y_axis)


def models(source: Source) -> Section:
    champion, metrics = source.run["model_name"], _held_out(source)
    main = "c_index" if source.is_timeless else "roc_auc"
    ranked = [each[main] for each in metrics.values() if main in each]
    ranked.sort(key=lambda row: -(row["value"] or 0))
    names = [row["model_name"] for row in ranked]
    labels = [name + " (in use)" * (name == champion) for name in names]

    def compare(rows: list[Row]) -> Figure:
        return figures.ranking(
            rows,
            labels,
            "value",
            figures.axis(_SCORES[main]),
            [BLUE if name == champion else GREY for name in names],
            lambda row: words.with_interval(row, "value", words.score),
        )

    bins = source.rows("churn_calibration", "order by model_name, bin")
    notes = source.rows(
        "churn_models",
        f"""select string_agg(distinct model_name, ', ' order by model_name) as names, status, reason
        where reason is not null and (status = 'trained' or {UNTRAINED}) group by all order by all""",
    )
    return Section(
        "Models",
        "The models compared",
        [
            Chart(
                "Which ranks customers best",
                f"On {source.run['held_out_split'] or 'held-out'} data: 0.5 is chance, and 1 is perfect. "
                "Where whiskers overlap, a lead may be luck.",
                draw_each(compare, ranked),
            ),
            Chart(
                "Calibration",
                "On the dotted line, a score of 30% means that 30% leave. "
                "Above it the model is too hopeful, and below it too gloomy.",
                draw_each(partial(_calibration, champion), bins),
            ),
            Table(
                "Every measure",
                "Higher is better, except for log loss and the Brier scores.",
                [
                    Column("Model", labels, "name"),
                    *_metric_columns([metrics[name] for name in names], _SCORES, words.score),
                ],
            ),
            Table(
                "Notes on the models",
                "Why a model was skipped or failed, or what to know when reading it.",
                [
                    Column("Model", cells(notes, "names"), "name"),
                    Column("Status", cells(notes, "status"), "name"),
                    Column("Note", cells(notes, "reason", words.sentence), "prose"),
                ],
            ),
        ],
        _NEEDS_BACKTESTS,
    )


def _calibration(champion: str, rows: list[Row]) -> Figure:
    top = figures.short(max(max(row["predicted"], row["observed"]) for row in rows))
    ideal = figures.line("Ideal", [0, top], [0, top], figures.MUTED, dash="dot", width=1)
    traces = [ideal | {"showlegend": False, "hoverinfo": "skip"}]
    others = sorted({row["model_name"] for row in rows} - {champion})
    for name in [*others, champion]:
        own = [row for row in rows if row["model_name"] == name]
        x, y = figures.series(own, "predicted"), figures.series(own, "observed")
        if name == champion:
            trace = figures.line(f"{name} (in use)", x, y, BLUE) | {"legendrank": 1}
        else:
            trace = figures.line("Other models", x, y, "#c9ced6", dash="solid", width=1)
            trace |= {"legendgroup": "others", "showlegend": name == others[0]}
        tip = "%{meta}: predicted %{x}, actual %{y}<extra></extra>"
        traces.append(trace | {"meta": name, "hovertemplate": tip})
    axes = figures.share_axis("Predicted"), figures.share_axis("Actual")
    return figures.figure(traces, *axes, hovermode="closest")
