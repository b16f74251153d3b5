"""Campaign verdicts and contact lists, with no model but the baseline."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import macros
from churnhouse_udfs.errors import ChurnhouseError
from support import active_days, analyse, day, random_log, table

CAMPAIGNS, MEMBERS, ASSIGNED, LAST = 200, 300, 100, 150
BASE_RATE, EFFECT = 0.3, -0.1
SQL_ONLY = {"models": [], "detect_outages": False}


@pytest.fixture(scope="module")
def verdicts(folder):
    """200 campaigns that do nothing, 200 that work, and one of each kind that cannot be judged."""
    rng = np.random.default_rng(0)
    names = [f"{kind} {n}" for kind in ("null", "works") for n in range(CAMPAIGNS)]
    names += ["early", "alone", "unfair", "only control"]
    campaign = np.repeat(names, MEMBERS)
    is_treated = (rng.random(len(campaign)) < 0.5) | (campaign == "alone")
    is_treated &= campaign != "only control"
    leaves = rng.random(len(campaign)) < BASE_RATE + EFFECT * is_treated * np.char.startswith(
        campaign, "works"
    )
    assigned = np.where(campaign == "early", LAST - 5, ASSIGNED)
    silence = rng.integers(1, 15, len(campaign)) + 10 * (is_treated & (campaign == "unfair"))
    members = pl.DataFrame(
        {
            "campaign_id": campaign,
            "customer_id": np.arange(len(campaign)).astype(str),
            "assigned_at": np.datetime64(day(0)) + assigned,
            "arm": np.where(is_treated, "offer", "Control"),
            "cost": 0.5 * is_treated,
        }
    )
    visits = [
        members.select("customer_id", occurred_at=np.datetime64(day(0)) + assigned - silence),
        members.filter(~leaves).select(
            "customer_id", occurred_at=pl.col("assigned_at") + pl.duration(days=3)
        ),
    ]
    events = pl.concat(visits).with_columns(amount=20.0)
    results = analyse(
        folder / "verdicts",
        SQL_ONLY | {"as_of": str(day(LAST)), "cooldown_days": 0},
        events=events,
        campaigns=members,
    )
    return results, members.with_columns(leaves=leaves)


def test_about_one_idle_campaign_in_twenty_claims_an_effect(verdicts):
    rows = verdicts[0].frame("from churn_campaign_results where campaign_id like 'null%'")
    claims = rows["verdict"].is_in(["reduced churn", "increased churn"]).mean()
    assert len(rows) == CAMPAIGNS
    assert stats.binomtest(round(claims * CAMPAIGNS), CAMPAIGNS, 0.05).pvalue > 0.01
    assert (rows["verdict"] == "groups differ before the campaign").sum() <= 2
    assert stats.kstest(rows["probability_of_benefit"], "uniform").pvalue > 0.01


def test_intervals_cover_a_planted_effect(verdicts):
    rows = verdicts[0].frame("from churn_campaign_results where campaign_id like 'works%'")
    covered = ((rows["effect_low"] <= EFFECT) & (rows["effect_high"] >= EFFECT)).mean()
    assert 0.915 <= covered <= 0.985
    ratio = np.log(1 - BASE_RATE - EFFECT) / np.log(1 - BASE_RATE)
    assert ((rows["rate_ratio_low"] <= ratio) & (rows["rate_ratio_high"] >= ratio)).mean() >= 0.915


def test_one_campaign_by_hand(verdicts):
    results, members = verdicts
    own = members.filter(campaign_id="works 0")
    treated, control = (own.filter(arm=arm)["leaves"] for arm in ("offer", "Control"))
    (row,) = results.frame("from churn_campaign_results where campaign_id = 'works 0'").to_dicts()
    assert (row["customers"], row["control_customers"]) == (len(treated), len(control))
    saved = (control.mean() - treated.mean()) * len(treated)
    assert row["customers_saved"] == pytest.approx(saved)
    assert row["net_value"] == pytest.approx(20 * saved - 0.5 * len(treated))


def test_campaigns_that_cannot_be_judged_say_why(verdicts):
    query = "select campaign_id, verdict, immature, effect is null from churn_campaign_results where not regexp_matches(campaign_id, '\\d')"
    assert sorted(verdicts[0].rows(query)) == [
        ("alone", "no control group", 0, True),
        ("early", "too early", MEMBERS, True),
        ("only control", "no treated group", 0, True),
        ("unfair", "groups differ before the campaign", 0, False),
    ]


def test_the_measured_save_rate_feeds_the_list(verdicts):
    ((rate, source),) = verdicts[0].rows(
        "select distinct save_rate, save_rate_source from churn_contact_list"
    )
    assert source == "measured"
    assert rate == pytest.approx(-EFFECT / BASE_RATE / 2, abs=0.015)


def test_the_interval_and_the_smallest_visible_effect():
    rng = np.random.default_rng(1)
    sizes = rng.integers(1, 3000, (60, 2))
    leavers = rng.binomial(sizes, rng.choice([0, 0.01, 0.3, 1], (60, 1)))
    rows = table(
        "id customers control_customers churned control_churned",
        *np.column_stack([range(60), sizes, leavers]).tolist(),
    )
    found = macros.query(macros.sql("risk_difference", "given", ["id"]), rows).sort("id")
    for row, n, d in zip(found.to_dicts(), sizes, leavers, strict=True):
        own, other = (
            stats.binomtest(*pair).proportion_ci(method="wilson") for pair in zip(d, n, strict=True)
        )
        p, q = d / n
        assert row["effect_low"] == pytest.approx(
            p - q - np.hypot(p - own.low, other.high - q), abs=1e-9
        )
        assert row["effect_high"] == pytest.approx(
            p - q + np.hypot(own.high - p, q - other.low), abs=1e-9
        )

    def judged(gap):
        draws = rng.binomial(2000, [0.3 - gap / 2, 0.3 + gap / 2], (20000, 2))
        given = pl.DataFrame(draws, ["churned", "control_churned"], orient="row")
        return macros.query(
            macros.sql("risk_difference", "given", []),
            given.with_columns(customers=2000, control_customers=2000),
        )

    idle = judged(0)
    assert ((idle["effect_low"] > 0) | (idle["effect_high"] < 0)).mean() == pytest.approx(
        0.05, abs=0.006
    )
    visible = idle["smallest_visible_effect"].mean()
    assert (judged(visible)["effect_high"] < 0).mean() == pytest.approx(0.8, abs=0.03)


def test_a_week_of_contact_lists(tmp_path):
    events = random_log(7, customers=900)
    settings = SQL_ONLY | {"contact_capacity": 40, "holdout_share": 0.25, "contact_cost": 0.1}

    inputs = {}

    def run(as_of, **more):
        results = analyse(
            tmp_path, settings | {"as_of": str(day(as_of))} | more, events=events, **inputs
        )
        return results, results.frame(
            f"from churn_contact_list where as_of_date = '{day(as_of)}' order by contact_rank"
        )

    results, first = run(300)
    scores = results.frame(
        "select customer_id, 0.1 * value_at_risk - 0.1 as gain from churn_scores order by 2 desc"
    )
    assert first["customer_id"].to_list() == scores["customer_id"][: len(first)].to_list()
    assert np.allclose(first["expected_gain"], scores["gain"][: len(first)])
    assert len(first.filter(arm="contact")) == 40
    assert 5 <= len(first.filter(arm="control")) <= 25
    assert set(first["save_rate_source"]) == {"assumed"}

    # Until a list is marked as sent, nobody rests. A refusal changes no fit and no other row.
    fit = results.value("select model_id from churn_models")
    refusals = first.head(3).select("customer_id")
    inputs["do_not_contact"] = refusals
    results, second = run(301)
    assert results.value("select model_id from churn_models") == fit
    assert not set(second["customer_id"]) & set(refusals["customer_id"])
    assert len(set(second["customer_id"]) & set(first["customer_id"])) > 30

    with pytest.raises(ChurnhouseError, match=r"no list was made as of that day.*2023-10-29"):
        run(302, mark_sent=str(day(290)))
    results, third = run(302, mark_sent=str(day(300)))
    assert not set(third["customer_id"]) & set(first["customer_id"])
    assert set(results.frame("from churn_campaign_results")["verdict"]) == {"too early"}

    # A sent list stands, whatever a later run for its date would choose.
    _, again = run(300, contact_capacity=1)
    assert again.drop("sent_on").equals(first.drop("sent_on"))
    assert set(again["sent_on"]) == {day(302)}
    assert run(302, contact_capacity=0)[1].is_empty()

    results, later = run(335)
    assert set(later["customer_id"]) & set(first["customer_id"])
    days = active_days(events)
    left = [not days[c] & set(range(301, 331)) for c in first.filter(arm="contact")["customer_id"]]
    assert results.rows(
        "select campaign_id, customers, churn_rate from churn_campaign_results order by 1"
    ) == [
        (name, 40, pytest.approx(np.mean(left)))
        for name in ("all sent lists", f"list of {day(300)}")
    ]


def test_without_money_everyone_counts_equally_and_bad_rows_are_reported(tmp_path):
    campaigns = table(
        "campaign_id customer_id assigned_at arm",
        ("a", "c1", day(200), "call"),
        ("a", "c1", day(210), "control"),
        ("a", "c2", day(200), "call"),
        ("a", "c2", day(200), "control"),
        ("a", "c3", day(200), None),
        (None, "c4", day(200), "call"),
    )
    results = analyse(
        tmp_path,
        SQL_ONLY | {"contact_cost": 5},
        events=random_log(8).drop("amount"),
        campaigns=campaigns,
    )
    listed = results.frame("from churn_contact_list join churn_scores using (customer_id)")
    assert len(listed) > 10
    assert listed["contact_rank"].equals(listed["risk_rank"])
    assert {key[0]: count for key, count in results.findings().items() if key[1] == "campaigns"} == {
        "repeated_row": 1, "conflicting_arms": 2, "missing_arm": 1, "missing_campaign": 1
    }  # fmt: skip
