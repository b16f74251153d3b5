"""Whom to contact, and whether contacting them worked."""

from churnhouse.app.report import figures, words
from churnhouse.app.report.answer import TO_CONTACT, horizon
from churnhouse.app.report.figures import BLUE, GREY, PALE_BLUE, RUST
from churnhouse.app.report.page import Chart, Column, Figure, Section, Table, cells, draw_each
from churnhouse.app.report.source import Row, Source

MOST_CUSTOMERS, MOST_ARMS = 10, 20
_VERDICT_COLOURS = {"reduced churn": BLUE, "increased churn": RUST}


def contacts(source: Source) -> Section:
    listed = _contact_list(source)
    return Section(
        "Contacts",
        "Whom to contact" if listed else "Who is at risk",
        [listed or _riskiest(source), _concentration(source)],
        "Needs scores for current customers: give events or subscriptions, or name the "
        "attributes of a lifetimes table in keep_features.",
    )


def _contact_list(source: Source) -> Table:
    rows = source.rows(
        "churn_contact_list",
        f"select *, count(*) over () as total where {TO_CONTACT} "
        f"order by contact_rank limit {MOST_CUSTOMERS}",
    )
    has_money = any(row["value"] is not None for row in rows)
    gain = "Expected gain" if has_money else "Expected saves"
    return Table(
        "First on the list",
        "Ordered by what a contact is expected to gain. Customers who are held back as a "
        "control group are not shown, and must not be contacted.",
        [
            Column("Customer", cells(rows, "customer_id"), "name"),
            Column("Risk", cells(rows, "churn_probability", words.percent)),
            Column("Value", cells(rows, "value", words.amount)),
            Column(gain, cells(rows, "expected_gain", words.amount)),
            Column("Why", cells(rows, "reason"), "prose"),
        ],
        words.capped(rows, "the first {}", "churn_contact_list"),
        width="two-thirds",
    )


def _riskiest(source: Source) -> Table:
    rows = source.rows("churn_scores", f"order by risk_rank limit {MOST_CUSTOMERS}")
    reasons = source.rows(
        "churn_score_reasons",
        "where reason_rank = 1 and customer_id in (select unnest($ids::text[]))",
        ids=[row["customer_id"] for row in rows],
    )
    why = {(row["customer_id"], row["as_of_date"]): row["reason"] for row in reasons}
    return Table(
        "Likeliest to leave",
        f"The highest risks within {horizon(source)}. Nobody is on today's contact list, and this "
        "is no substitute: it may hold members of a control group.",
        [
            Column("Customer", cells(rows, "customer_id"), "name"),
            Column("Risk", cells(rows, "churn_probability", words.percent)),
            Column("Days silent", cells(rows, "days_inactive", words.number)),
            Column("Money at risk", cells(rows, "value_at_risk", words.amount)),
            Column(
                "Why", [why.get((r["customer_id"], r["as_of_date"]), "") for r in rows], "prose"
            ),
        ],
        width="two-thirds",
    )


def _concentration(source: Source) -> Chart:
    rows = source.rows(
        "churn_scores",
        """select (risk_rank - 1) * 10 // (select max(risk_rank) from churn_scores) as tenth,
            sum(churn_probability) / nullif(sum(sum(churn_probability)) over (), 0) as leavers,
            sum(value_at_risk) / nullif(sum(sum(value_at_risk)) over (), 0) as money
        group by tenth having count(*) > 0 qualify count(*) over () = 10 order by tenth""",
    )
    return Chart(
        "Where the risk sits",
        "Customers in tenths, and each tenth's share of the expected loss.",
        draw_each(_tenths, rows),
        width="third",
    )


def _tenths(rows: list[Row]) -> Figure:
    names = ["Riskiest", "2nd", "3rd", *(f"{place}th" for place in range(4, 10)), "Safest"]
    traces = [
        figures.bars(name, figures.series(rows, column), list(range(10)), colour)
        | {"orientation": "h"}
        for name, column, colour in [("Leavers", "leavers", RUST), ("Money", "money", PALE_BLUE)]
        if rows[0][column] is not None
    ]
    x = figures.share_axis(showgrid=True, nticks=5)
    return figures.figure(traces, x, figures.rows_axis(names), height=400, hovermode="y unified")


def campaigns(source: Source) -> Section:
    rows = source.rows(
        "churn_campaign_results",
        # Each day's sent list is a campaign too, and they must not crowd out the others.
        "select *, count(*) over () as total order by campaign_id like 'list of %', "
        f"assigned_on desc, campaign_id, arm limit {MOST_ARMS}",
    )
    for row in rows:
        if row["differences"]:  # the gap between such groups is not the campaign's doing
            row |= {"customers_saved": None, "net_value": None, "effect": None}
    table = Table(
        "Results",
        "Each arm against its control group. Customers whose outcome is not yet known are pending.",
        [
            Column("Campaign", [_arm(row) for row in rows], "name"),
            Column("Verdict", [_verdict(row) for row in rows], "prose"),
            Column("Assigned", cells(rows, "assigned_on", words.date)),
            Column("Customers", cells(rows, "customers", words.number)),
            Column("Control", cells(rows, "control_customers", words.number)),
            Column("Pending", cells(rows, "immature", words.number)),
            Column("Left", cells(rows, "churn_rate", _rate)),
            Column("Control left", cells(rows, "control_churn_rate", _rate)),
            Column("Saved", cells(rows, "customers_saved", words.estimate)),
            Column("Net value", cells(rows, "net_value", words.amount)),
        ],
        words.capped(rows, "{} arms", "churn_campaign_results"),
    )
    chart = Chart(
        "Effect on churn",
        "The arm's churn rate minus its control group's. Left of the line is fewer leavers; "
        "a whisker that crosses it could be chance.",
        draw_each(_effects, [row for row in rows if row["effect"] is not None]),
        width="full",
    )
    return Section(
        "Campaigns",
        "Did the campaigns work?",
        [table, chart],
        "Needs a campaigns input: who was assigned to which arm and when, with a control group.",
    )


def _arm(row: Row) -> str:
    return f"{row['campaign_id']}: {row['arm']}"


def _verdict(row: Row) -> str:
    return words.sentence(": ".join(filter(None, (row["verdict"], row["differences"]))))


def _rate(share: float) -> str:
    return f"{share:.1%}"


def _effects(rows: list[Row]) -> Figure:
    def write(row: Row) -> str:
        return words.with_interval(row, "effect", lambda value: words.number(100 * value))

    return figures.ranking(
        rows,
        [_arm(row) for row in rows],
        "effect",
        figures.share_axis("Change in churn rate, in points"),
        [_VERDICT_COLOURS.get(row["verdict"], GREY) for row in rows],
        write,
        shapes=[figures.rule(0)],
    )
