"""What was wrong with the data, and what has shifted since training."""

from churnhouse.app.report import words
from churnhouse.app.report.page import Column, Section, Table, cells
from churnhouse.app.report.source import Source

MOST_FINDINGS = 40


def problems(source: Source) -> Section:
    rows = source.rows(
        "churn_data_quality",
        "select *, count(*) over () as total "
        f"order by severity != 'warning', row_count desc, check_name, input, column_name limit {MOST_FINDINGS}",
    )
    shifted = source.rows(
        "churn_drift",
        f"select *, count(*) over () as total where is_shifted order by shift desc, feature limit {MOST_FINDINGS}",
    )
    return Section(
        "Data",
        "Problems in the data",
        [
            Table(
                "Findings",
                "A warning may change the figures above. The rest is for information.",
                [
                    Column("Finding", cells(rows, "check_name", _title), "name"),
                    Column("Severity", cells(rows, "severity"), "name"),
                    Column("Where", [f"{r['input']}.{r['column_name']}" for r in rows], "name"),
                    Column("Count", cells(rows, "row_count", words.number)),
                    Column("Example", cells(rows, "example"), "name"),
                    Column("What was done", cells(rows, "action_taken"), "prose"),
                ],
                words.capped(rows, "the first {}", "churn_data_quality"),
            ),
            Table(
                "Shifted since training",
                "Today's customers differ in these features from those that the models learned "
                "from. The higher the stability index, the more.",
                [
                    Column("Feature", cells(shifted, "feature", words.feature), "name"),
                    Column("Stability index", cells(shifted, "shift", words.score)),
                ],
                words.capped(shifted, "the largest {}", "churn_drift"),
            ),
        ],
        "The checks found nothing to report in the inputs.",
    )


def _title(check: str) -> str:
    return check.replace("_", " ").capitalize()
