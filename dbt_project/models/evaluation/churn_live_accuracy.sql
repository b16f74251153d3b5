{{ churnhouse.public_table() }}
{% set history = churnhouse.own('churn_score_history') %}

with dates as (
    select distinct as_of_date
    from {{ history }}
    where churned is not null and as_of_date <= {{ churnhouse.date_of(churnhouse.timeline().as_of) }}
    order by as_of_date desc
    limit 30
),

matured as (
    select
        history.as_of_date,
        history.customer_id,
        history.churn_probability as probability,
        history.churned,
        1 as weight,
        cast(null as double) as value,
        cast(null as double) as threshold
    from {{ history }} as history
    inner join dates on history.as_of_date = dates.as_of_date
    where history.churned is not null
),

metrics as (
    {{ churnhouse.classification_metrics('matured', ['as_of_date'], ['roc_auc', 'pr_auc', 'log_loss', 'brier']) }}
)

select * from metrics
