"""This run's new fits of the cnn family, if any are due."""

from churnhouse.fitting.run import fit_family


def model(dbt, session):
    dbt.config(materialized="table", schema="churn_internal")
    return fit_family(
        "cnn",
        plan=dbt.ref("churnhouse", "churn_int_training_plan"),
        examples=dbt.ref("churnhouse", "churn_int_training_inputs"),
    )
