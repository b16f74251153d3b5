"""This run's new recency fit, if one is due."""

from churnhouse.fitting.run import fit_family


def model(dbt, session):
    dbt.config(materialized="table", schema="churn_internal")
    return fit_family(
        "recency",
        plan=dbt.ref("churnhouse", "churn_int_training_plan"),
        examples=dbt.ref("churnhouse", "churn_int_training_inputs"),
        prior=dbt.ref("churnhouse", "churn_int_recency_prior"),
    )
