"""The top of the page: how many will leave, what is at stake, and how far to trust it."""

from churnhouse.app.report import words
from churnhouse.app.report.page import Answer, Tile
from churnhouse.app.report.source import Source
from churnhouse.app.results import UNTRAINED

TO_CONTACT = "arm = 'contact' and as_of_date = (select as_of_date from churn_summary)"


def summarise(source: Source) -> Answer:
    run = source.run
    dateline = "From a table of lifetimes"
    if not source.is_timeless and run["as_of_date"]:
        dateline = f"As of {words.date(run['as_of_date'])}"
    is_scored = run["customers_at_risk"] > 0
    return Answer(
        dateline=dateline,
        headline=_forecast(source) if is_scored else _history(source),
        definition=_definition(source),
        is_simulated=run["is_simulated"],
        tiles=[tile(source) for tile in (_leavers, _money, _contacts, _trust)] if is_scored else [],
        cautions=_cautions(source),
    )


def horizon(source: Source) -> str:
    return words.count(source.run["horizon_days"], source.time_unit)


def _forecast(source: Source) -> str:
    leavers = words.estimate(source.run["expected_leavers"])
    customers = source.run["customers_at_risk"]
    if customers == 1:
        chance = words.percent(source.run["expected_leavers"])
        return f"The only customer's chance of leaving within {horizon(source)} is {chance}"
    return (
        f"About {leavers} of {customers:,} customers are expected to leave within {horizon(source)}"
    )


def _history(source: Source) -> str:
    """With no scores, the best answer is how long customers have lasted."""
    halved = source.rows(
        "churn_survival_curves",
        "where segment_name = 'all' and survival <= 0.5 order by duration limit 1",
    )
    if not halved:
        return "No customer has a churn score yet"
    return (
        f"Half of all customers leave within {words.count(halved[0]['duration'], source.time_unit)}"
    )


def _definition(source: Source) -> str:
    gap = words.count(source.run["gap_days"] or 0, "day")
    return {
        "activity": f"Counts the customers who were active in the last {gap}. "
        f"To leave is to do nothing in the next {horizon(source)}.",
        "subscriptions": "Counts today's subscribers. "
        f"To leave is to end a subscription and start no other within {gap}.",
        "labels": "Counts the customers whose label is open or held out. "
        "To leave means what it means in those labels.",
        "lifetimes": "The table has one row for each customer, and no dates. "
        "A time unit is whatever its durations are measured in.",
    }[source.run["churn_defined_by"]]


def _leavers(source: Source) -> Tile:
    leavers, customers = source.run["expected_leavers"], source.run["customers_at_risk"]
    detail = f"{words.percent(leavers / customers)} of current customers"
    return Tile("Expected leavers", words.estimate(leavers), detail, "Contacts")


def _money(source: Source) -> Tile:
    money = source.run["value_at_risk"]
    if money is None:
        detail = "Needs amount in events, or monthly_amount in subscriptions"
        return Tile("Money at risk", "", detail, "Contacts")
    detail = f"What those leavers would bring in {horizon(source)}, in the data's currency"
    return Tile("Money at risk", words.number(money), detail, "Contacts")


def _contacts(source: Source) -> Tile:
    totals = """select count(*) as customers, sum(expected_gain) as gain, count(value) as valued,
        min(save_rate_source) as source"""
    rows = source.rows("churn_contact_list", f"{totals} where {TO_CONTACT} having count(*) > 0")
    if not rows:
        return Tile("Worth contacting", "", "Nobody is on today's contact list", "Contacts")
    (total,) = rows
    gain = words.estimate(total["gain"])
    outcome = f"gain {gain}" if total["valued"] else f"keep {gain} who would leave"
    detail = f"Doing so should {outcome}, at the {total['source']} save rate"
    return Tile("Worth contacting", words.number(total["customers"]), detail, "Contacts")


def _trust(source: Source) -> Tile:
    run, title = source.run, "Ranking accuracy"
    if run["roc_auc"] is None:
        return Tile(title, "", "Too few known outcomes to test the scores on", "Accuracy")
    detail = "How often a leaver scored above a stayer"
    if source.is_timeless:
        detail = "How often the earlier of two leavers scored higher"
    detail += f" in {run['held_out_split']} data. Chance gets 50%"
    if run["model_name"] != "recency" and run["baseline_roc_auc"] is not None:
        detail += f", a simple recency rule {run['baseline_roc_auc']:.0%}"
    return Tile(title, f"{run['roc_auc']:.0%}", detail, "Accuracy")


def _cautions(source: Source) -> list[str]:
    """What a reader should know before acting on the figures above."""
    cautions = []
    if source.run["model_name"] == "recency":
        cautions.append("The scores come from a simple recency rule, not from a trained model.")
    whose = "is_champion" if source.run["model_name"] else UNTRAINED
    reasons = source.rows("churn_models", f"select distinct reason where {whose} order by reason")
    cautions += [words.sentence(row["reason"]) for row in reasons if row["reason"]]
    if warnings := source.rows("churn_data_quality", "where severity = 'warning'"):
        cautions.append(f"The data has {words.count(len(warnings), 'warning')}, listed at the end.")
    return cautions
