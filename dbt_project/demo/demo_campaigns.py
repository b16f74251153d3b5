"""The simulated business's campaigns."""

from churnhouse.demo.tables import demo_table


def model(dbt, session):
    dbt.config(materialized="table", schema="demo")
    return demo_table(
        "campaigns", dbt.config.meta_get("demo_customers"), dbt.config.meta_get("demo_scenario")
    )
