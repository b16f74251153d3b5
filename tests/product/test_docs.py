"""The mappings in the docs run as written, and the docs name every setting and table."""

import re

import duckdb

from support import ROOT, documented_queries

DOCS, MACROS = ROOT / "docs", ROOT / "dbt_project" / "macros"
SOURCES = """
create table tracks as select null::text user_id, 'a1' anonymous_id, date '2024-01-01' "timestamp", 'Viewed' "event", 0 revenue, 'm1' id;
create table identifies as select 'a1' anonymous_id, 'u1' user_id;
create table subscriptions as
    select 's1' id, 'u1' customer_id, date '2024-05-01' ended_at, date '2024-04-20' canceled_at, 'asked' cancellation_reason;
create table prices as select 'p1' id, 'Quarterly' nickname, 'month' recurring_interval, 3 recurring_interval_count;
create table invoice_lines as
    select 's1' subscription_id, 'p1' price_id, 9000 amount, false proration, s::date period_start, e::date period_end
    from (values ('2024-01-01', '2024-04-01'), ('2024-04-01', '2024-07-01')) t(s, e);
"""


def test_the_mappings_give_one_row_for_each_term():
    selects = documented_queries("dbt.md")
    with duckdb.connect() as database:
        database.execute(SOURCES)
        events, identities, terms = (
            database.sql(re.sub(r"{{ source\('\w+', '(\w+)'\) }}", r"\1", select))
            for select in selects
        )
        assert events.select("customer_id").fetchall() == identities.select("alias_id").fetchall()
        assert terms.select("ended_at::text, cancelled_at::text, monthly_amount").order(
            "1"
        ).fetchall() == [
            ("2024-04-01", None, 30),
            ("2024-05-01", "2024-04-20", 30),
        ]


def test_every_setting_and_table_is_documented():
    for page, file, pattern in [
        ("settings.md", "settings.sql", r"'(\w+)': {'kind'"),
        ("tables.md", "tables.sql", r"'(churn_(?!int)\w+)'"),
    ]:
        names = re.findall(pattern, (MACROS / file).read_text(encoding="utf-8"))
        text = (DOCS / page).read_text(encoding="utf-8")
        assert len(names) > 20
        assert [name for name in names if f"`{name}`" not in text] == []
