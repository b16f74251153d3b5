"""The simulated business's subscriptions."""

from churnhouse.demo.tables import demo_table


def model(dbt, session):
    dbt.config(materialized="table", schema="demo")
    return demo_table(
        "subscriptions", dbt.config.meta_get("demo_customers"), dbt.config.meta_get("demo_scenario")
    )
