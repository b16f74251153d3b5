"""The report of one small business whose every name looks like markup.

The tests that train check the reports of the demos and of the public data sets.
"""

import html
import re
import shutil

import duckdb
import polars as pl
import pytest

from browser import opened, switch
from churnhouse.app.report import write_report
from support import analyse, day, random_log

NAMES = [
    "<b>bold</b> &amp; co",
    "<img src=x onerror=f()>",
    "</script><!--<script>",
    '<a href="x">it\'s</a>',
    "{{ 7*7 }} {% raw %}",
    "%{x} 100% $x$",
]
CUSTOMERS = 240


@pytest.fixture(scope="module")
def results(folder):
    events = random_log(3, CUSTOMERS).with_columns(pl.col("customer_id") + "<i>")
    ids = events["customer_id"].unique().sort()
    customers = pl.DataFrame({"customer_id": ids, "kind": NAMES * (CUSTOMERS // len(NAMES))})
    campaigns = customers.select(
        "customer_id",
        campaign_id=pl.lit("<u>spring</u>"),
        assigned_at=day(250),
        arm=pl.Series(["control", "%{y}"] * (CUSTOMERS // 2)),
    )
    settings = {"models": [], "segments": ["kind"], "holdout_share": 0.4, "simulated": True}
    return analyse(folder, settings, events=events, customers=customers, campaigns=campaigns)


def report(results, folder, changes=""):
    """Of a copy of the results, after `changes`. They can read the names from `names`."""
    with duckdb.connect(shutil.copy(results.out / "churn.duckdb", folder)) as database:
        database.execute("create temp table names as select unnest(?) as name", [NAMES])
        if changes:
            database.execute(changes)
        write_report(database, folder / "report.html")
    return folder / "report.html"


def labels(page, title):
    """The rows' labels as drawn. A line break stands where a space stood, or inside a long word."""
    ticks = page.get_by_role("img", name=title, exact=True).locator(".ytick")
    return {text.replace(" ", "") for text in ticks.all_text_contents()}


def test_it_opens_with_the_tables_figures_and_hides_the_control_group(results, tmp_path):
    leavers, at_risk, money = results.rows(
        "select sum(churn_probability), count(*), sum(value_at_risk) from churn_scores"
    )[0]
    listed = results.rows("select customer_id, arm from churn_contact_list order by contact_rank")
    contacts = [customer for customer, arm in listed if arm == "contact"]
    assert "control" in dict(listed[:10]).values()
    earlier_list = """insert into churn_contact_list
        select * replace (as_of_date - 1 as as_of_date, 'contact' as arm) from churn_contact_list"""

    with opened(report(results, tmp_path, earlier_list)) as page:
        assert page.inner_text("h1") == (
            f"About {leavers:.0f} of {at_risk} customers are expected to leave within 30 days"
        )
        tiles = page.locator(".tile strong").all_inner_texts()
        assert tiles[1:3] == [f"{money:,.0f}", str(len(contacts))]
        assert page.locator("#contacts td:first-child").all_inner_texts() == contacts[:10]
        assert "Simulated data" in page.inner_text("header")
        assert "recency rule, not from a trained model" in page.inner_text("header")
        assert "subscriptions input with monthly_amount" in page.inner_text("#revenue")


def test_names_stay_text_and_a_segment_changes_the_charts(results, tmp_path):
    from_models = """
        insert into churn_drivers by name
        select 'bla' model_name, 'saliency' as method, path, prefix || name feature, lag, 0.1 + lag importance
        from names, (values ('activity', ''), ('static', 'customers:')) paths(path, prefix), range(2) lags(lag);
        insert into churn_patterns by name
        select 'churned' cohort, 1 unit, name feature, lag, 0.5 intensity from names, range(2) lags(lag);
        insert into churn_clusters by name
        select 1 as cluster, 'customers:' || name feature, 9 customers, name typical_value from names;
        update churn_contact_list set reason = (select string_agg(name, ' ' order by name) from names);
        delete from churn_inactivity_pivot where segment_value = (select min(name) from names)"""

    with opened(report(results, tmp_path, from_models)) as page:
        squeezed = {name.replace(" ", "") for name in NAMES}
        for title in ["activity", "features"]:
            assert labels(page, f"BLA network: saliency of {title}") == squeezed
        assert labels(page, "Leavers: pattern 1") == squeezed
        assert labels(page, "Each segment against the rest") == {f"kind:{n}" for n in squeezed}
        assert page.inner_text("#contacts td.prose") == " ".join(sorted(NAMES))
        assert set(page.locator("#clusters td.number").all_inner_texts()) == {"9", *NAMES}
        assert page.inner_text("#campaigns td") == "<u>spring</u>: %{y}"

        chart = page.get_by_role("img", name="Each segment against the rest")
        tips = set()
        for dot in chart.locator(".point").all():
            dot.hover(force=True)
            page.wait_for_function("chart => chart._hoverdata", arg=chart.element_handle())
            tips.add(chart.locator(".hovertext").text_content().replace(" ", ""))
            page.mouse.move(0, 0)
            page.wait_for_selector(".hovertext", state="detached")
        assert all(any(tip.startswith(f"kind:{name}") for tip in tips) for name in squeezed)

        chart = page.get_by_role("img", name="The chance of being gone")
        for name in sorted(NAMES)[:2]:
            before = chart.locator(".js-line").last.get_attribute("d")
            switch(page, f"kind: {name}")
            assert chart.locator(".js-line").last.get_attribute("d") != before
            assert page.inner_text("#survival .segment") == f"kind: {name}"
            curve = results.frame("from churn_inactivity_curve order by inactive_periods").filter(
                pl.col("segment_value") == name, pl.col("inactive_periods") <= pl.col("curve_limit")
            )
            assert chart.evaluate("chart => chart.data.at(-1).y") == pytest.approx(
                curve["churn_probability"].to_list(), abs=1e-4
            )
            has_no_pivot = name == min(NAMES)
            assert page.locator("#silence .empty").first.is_visible() == has_no_pivot


def test_it_stays_small_for_a_million_customers_and_ten_years_of_days(results, tmp_path):
    large = """
        create temp view segments as
        select if(n = 0, 'all', 'store') segment_name, if(n = 0, 'all', 'store ' || n) segment_value, n
        from range(501) numbers(n);
        create temp view days as
        select *, date '2030-01-01' - ago::integer as day from segments, range(3650) days(ago)
        where n = 0 or n > 460 or ago < 2;
        create temp view cells as from days, range(40) steps(step) where n = 0 or ago < 40;

        insert into churn_scores by name
        select 'c' || n customer_id, n risk_rank, random() churn_probability, 99 * random() value_at_risk
        from range(1000, 1001000) numbers(n);
        insert into churn_inactivity_pivot
        select segment_name, segment_value, day, step, 1e6 * random(), 1e6 * random(), random() from cells;
        insert into churn_cohorts
        select segment_name, segment_value, day, step, 1e6 + n, 1, random(), true, random() from cells;
        insert into churn_inactivity_curve
        select segment_name, segment_value, ago, random(), random(), random(), random(), 3000, 99, random() from days;
        insert into churn_survival_curves
        select segment_name, segment_value, ago, n, 1, 1, random(), random(), random(), 999 * random() from days;
        insert into churn_revenue_movements by name
        select segment_name, segment_value, day period_start, 1e7 * n / (ago + 7) as "new", "new" expansion,
            "new" reactivated, "new" contraction, "new" churned, "new" completed, "new" closing
        from days"""
    path = report(results, tmp_path, large)
    page = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 8_000_000
    assert "The 30 largest; the tables have 476 more" in page
    assert "<option>store: store 500</option>" in page
    assert page.count("<option>kind:") == len(NAMES)
    assert re.search(r"the latest 30 of 3,6\d\d days; churn_cohorts has all", page)
    assert "the first 120 of 3,001 days; churn_inactivity_curve has all" in page


def test_results_from_before_a_table_existed_still_make_a_report(results, tmp_path):
    path = report(
        results, tmp_path, "drop table churn_contact_list; drop table churn_score_reasons"
    )
    riskiest = results.value("select customer_id from churn_scores where risk_rank = 1")
    first_cell = re.search(r"<td.*?>(.*?)</td>", path.read_text(encoding="utf-8"))[1]
    assert html.unescape(first_cell) == riskiest


def test_the_page_forbids_itself_the_network(results, tmp_path):
    page = report(results, tmp_path).read_text(encoding="utf-8")
    policy = html.unescape(re.search(r'Content-Security-Policy" content="(.*?)"', page)[1])
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none';")
    assert {s for s in sources if "sha256" not in s} == {"'none'", "'unsafe-inline'", "data:"}
