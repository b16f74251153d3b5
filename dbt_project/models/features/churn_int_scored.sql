-- One row per customer and day to score: everyone at risk on as_of, or the rows that the labels
-- input asks about.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set windows = churnhouse.own('churn_int_risk_windows') %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{% set given = churnhouse.own('churn_int_given_labels') %}

{% if run.has_labels %}
    select
        customer_id,
        label_day as snapshot_day
    from {{ given }}
    where is_scored
{% elif run.has_lifetimes %}
    select
        customer_id,
        {{ run.as_of }} as snapshot_day
    from {{ lifetimes }}
    where problem is null and not churned
{% else %}
    select distinct
        customer_id,
        {{ run.as_of }} as snapshot_day
    from {{ windows }}
    where until_day > {{ run.as_of }}
{% endif %}
