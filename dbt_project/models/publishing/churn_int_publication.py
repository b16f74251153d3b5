"""Copies the public tables to the files that BI tools open, and prints the summary."""

from churnhouse.app.publish import publish_run


def model(dbt, session):
    dbt.config(materialized="table", schema="churn_internal")
    return publish_run(
        session,
        settings=dbt.ref("churnhouse", "churn_int_settings"),
        tables=dbt.ref("churnhouse", "churn_int_public_tables"),
    )
