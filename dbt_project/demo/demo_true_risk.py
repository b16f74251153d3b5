"""The simulated business's true risk."""

from churnhouse.demo.tables import demo_table


def model(dbt, session):
    dbt.config(materialized="table", schema="demo")
    return demo_table(
        "true_risk", dbt.config.meta_get("demo_customers"), dbt.config.meta_get("demo_scenario")
    )
