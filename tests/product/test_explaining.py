"""Drivers and reasons, on a business whose causes of leaving were planted."""

import duckdb
import numpy as np
import polars as pl
import pytest

from churnhouse_udfs.models import log_odds, time_so_far
from churnhouse_udfs.on_duckdb import store_of
from support import INTERNAL, analyse, day, table

DAYS, TERM, HORIZON = 300, 30, 10
DUE = list(range(TERM - HORIZON, TERM))
"""A payment this many days ago means a renewal within the horizon."""
RENEWAL = {"days_to_renewal", "is_renewal_due", "days_into_term"}


def planted_business(customers=1500):
    """Customers leave only at a renewal, mostly after complaints. Pings mean nothing."""
    rng = np.random.default_rng(0)
    events, terms = [], []
    for number in range(customers):
        start, pace = rng.integers(DAYS - 10), rng.choice([0.1, 0.3])
        while start < DAYS:
            span = np.arange(start, min(start + TERM, DAYS))
            rates = {"visit": pace, "complaint": 0.02, "ping": 0.04}
            own = {kind: span[rng.random(len(span)) < rate] for kind, rate in rates.items()}
            own["payment"] = [start]
            events += [(f"c{number}", day(n), kind) for kind, days in own.items() for n in days]
            terms.append((f"c{number}", day(start), day(start + TERM), day(start + TERM)))
            odds = np.exp(-2.2 + 2 * len(own["complaint"]) - 0.2 * len(own["visit"]))
            start = DAYS if rng.random() < odds / (1 + odds) else start + TERM
    return {
        "events": table("customer_id occurred_at event_type", *events),
        "subscriptions": table("customer_id started_at ended_at renews_at", *terms),
        "customers": table(
            "customer_id lucky_number", *((f"c{n}", rng.integers(100)) for n in range(customers))
        ),
    }


@pytest.fixture(scope="module")
def business():
    return planted_business()


@pytest.fixture(scope="module")
def results(folder, business):
    settings = {"horizon_days": HORIZON, "gap_days": 0, "history_days": 40, "champion": "blend"}
    settings["models"] = ["bla", "cnn", "xgboost", "logistic", "blend"]
    return analyse(folder, settings, **business)


@pytest.fixture(scope="module")
def explained(results):
    """The champion's explainer, and today's inputs."""
    with duckdb.connect(results.out / "build" / "build.duckdb", read_only=True) as database:
        champion = results.value("select model_id from churn_models where is_champion")
        query = f"select s from {INTERNAL}.churn_int_scored_inputs s order by customer_id"
        rows = database.sql(query).to_arrow_table()["s"].combine_chunks()
        return store_of(database).explainer(champion, "cpu"), rows


def ranked(results, condition):
    query = f"select feature from churn_drivers where {condition} group by 1 order by sum(abs(importance)) desc"
    return results.frame(query)["feature"].to_list()


def test_saliency_finds_the_driver_and_the_rhythm_and_ranks_noise_last(results):
    measures = ranked(results, "method = 'saliency' and path = 'activity'")
    assert (measures[0], measures[-1]) == ("complaint", "ping")
    features = ranked(results, "method = 'saliency' and path != 'activity'")
    assert features[0] in RENEWAL
    signs = dict(
        results.rows("select feature, importance from churn_drivers where method = 'saliency'")
    )
    assert signs["is_renewal_due"] > 0 > signs["days_to_renewal"]
    assert abs(signs["customers:lucky_number"]) < min(abs(signs[name]) for name in RENEWAL) / 2


def test_the_filters_find_them_too(results):
    measures = ranked(results, "method = 'measure_filter'")
    assert set(measures[:2]) == {"complaint", "payment"}
    assert measures[-1] == "ping"
    time = results.frame("from churn_drivers where method = 'time_filter' order by lag")
    weights = time["importance"].to_numpy()
    assert weights[DUE].max() < weights[: DUE[0]].min()
    assert np.abs(np.diff(weights)).argmax() + 1 == DUE[0]
    assert results.value("select count(*) from churn_predictions where model_name = 'cnn'") > 0


def test_gain_adds_up_and_prefers_the_driver_to_noise(results):
    assert results.value(
        "select sum(importance) from churn_drivers where method = 'gain'"
    ) == pytest.approx(1)
    features = ranked(results, "method = 'gain'")
    assert "complaint" in features[:4]
    assert features.index("complaint") < features.index("ping")


def test_six_patterns_show_what_leavers_did(results):
    patterns = results.frame("from churn_patterns")
    assert patterns.select("cohort", "unit").n_unique() == 6
    assert (patterns["intensity"].min() >= 0, patterns["intensity"].max()) == (True, 1)
    totals = dict(
        patterns.filter(feature="complaint").group_by("cohort").agg(pl.sum("intensity")).rows()
    )
    assert totals["churned"] > 2 * totals["retained"]


def test_reasons_name_the_driver_and_the_rhythm(results, business):
    weight = results.frame(
        "select feature, sum(contribution) total from churn_score_reasons group by 1 order by 2 desc"
    )
    assert set(weight["feature"][:2]) == {"renewal", "event_type:complaint"}
    noise = weight.filter(pl.col("feature").is_in(["event_type:ping", "customers:lucky_number"]))
    assert noise["total"].sum() < 0.02 * weight["total"].sum()

    reasons = results.frame("from churn_score_reasons")
    assert reasons["reason"].null_count() == 0
    assert not reasons["reason"].str.contains("not recorded").any()
    renewals = dict(
        business["subscriptions"].group_by("customer_id").agg(pl.max("renews_at")).rows()
    )
    for customer, reason in (
        reasons.filter(feature="renewal").select("customer_id", "reason").rows()
    ):
        assert reason.startswith(
            f"Renewal is due in {(renewals[customer] - day(DAYS - 1)).days} day"
        )
    complaints = business["events"].filter(event_type="complaint")
    for customer, value, reason in (
        reasons.filter(feature="event_type:complaint")
        .select("customer_id", "value", "reason")
        .rows()
    ):
        days = int(reason.split("in the last ")[1].split()[0])
        own = complaints.filter(pl.col("occurred_at") >= day(DAYS - days), customer_id=customer)
        assert int(value) == len(own)


def test_the_top_reason_moves_the_score_most(results, explained):
    explainer, rows = explained
    every = explainer.effects(rows, tried=len(explainer.names))
    given = results.frame("from churn_score_reasons where reason_rank = 1")
    places = {customer: i for i, customer in enumerate(rows.field("customer_id").to_pylist())}
    own = every[[places[customer] for customer in given["customer_id"]]]
    top = own[np.arange(len(own)), [explainer.names.index(name) for name in given["feature"]]]
    assert np.allclose(top, given["contribution"], atol=1e-6)
    assert top.mean() > 3 * own.mean()
    assert top.sum() > 0.98 * every.max(axis=1).sum()


def test_a_contribution_is_what_removing_the_events_does(results, explained):
    """Apart from the explainer: the complaints are struck from the rows, which are scored again."""
    explainer, rows = explained
    frame = pl.from_arrow(rows).struct.unnest()
    calm = frame.with_columns(
        pl.col("activity").list.filter(pl.element().struct.field("event_type") != "complaint")
    ).to_struct()
    members = [model for model, _ in explainer.members]

    def champion(inputs):
        scores = np.column_stack([model.predict(inputs) for model in members]).astype(np.float32)
        return explainer.blend.score({"members": scores}, time_so_far(inputs))

    before, after = champion(rows), champion(calm.rechunk().to_arrow().cast(rows.type))
    published = results.frame("from churn_scores order by customer_id")["churn_probability"]
    assert np.allclose(log_odds(before), log_odds(published.to_numpy()), atol=1e-4)
    falls = frame.select("customer_id", fall=before - after)
    both = results.frame("from churn_score_reasons where feature = 'event_type:complaint'").join(
        falls, "customer_id"
    )
    assert both.select(pl.corr("contribution", "fall")).item() > 0.98
