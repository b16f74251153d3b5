"""Cox regression on what was known when each lifetime began."""

from churnhouse.fitting.hazards import hazard_ratios


def model(dbt, session):
    dbt.config(materialized="table")
    return hazard_ratios(
        plan=dbt.ref("churnhouse", "churn_int_training_plan"),
        lifetimes=dbt.ref("churnhouse", "churn_int_starting_attributes"),
    )
