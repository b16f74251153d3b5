"""The simulated business's customers."""

from churnhouse.demo.tables import demo_table


def model(dbt, session):
    dbt.config(materialized="table", schema="demo")
    return demo_table(
        "customers", dbt.config.meta_get("demo_customers"), dbt.config.meta_get("demo_scenario")
    )
