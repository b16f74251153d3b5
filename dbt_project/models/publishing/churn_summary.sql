{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set rule = 'lifetimes' if run.has_lifetimes else 'labels' if run.has_labels
    else 'subscriptions' if run.has_subscriptions else 'activity' %}

-- The latest fold: a test fold where the data allows one.
with held_out as (
    select
        model_id,
        split,
        value as roc_auc
    from {{ churnhouse.own('churn_model_metrics') }}
    where slice = 'all' and metric = '{{ "c_index" if run.has_lifetimes else "roc_auc" }}'
    qualify row_number() over (partition by model_id order by split = 'test' desc, fold = 0 desc, fold desc) = 1
),

models as (
    select
        models.*,
        held_out.split,
        held_out.roc_auc
    from {{ churnhouse.own('churn_models') }} as models
    left join held_out on models.model_id = held_out.model_id
    where models.status = 'trained'
),

totals as (
    select
        count(*) as customers_at_risk,
        round(coalesce(sum(churn_probability), 0), 4) as expected_leavers,
        round(sum(value_at_risk), 2) as value_at_risk
    from {{ churnhouse.own('churn_scores') }}
)

select
    {{ churnhouse.date_of(run.as_of) }} as as_of_date,
    {{ run.horizon }} as horizon_days,
    {{ run.gap }} as gap_days,
    '{{ rule }}' as churn_defined_by,
    totals.customers_at_risk,
    totals.expected_leavers,
    totals.value_at_risk,
    champion.model_name,
    champion.split as held_out_split,
    champion.roc_auc,
    baseline.roc_auc as baseline_roc_auc,
    {{ churnhouse.setting('simulated') }} as is_simulated
from totals
left join models as champion on champion.is_champion
left join models as baseline on baseline.model_name = 'recency'
