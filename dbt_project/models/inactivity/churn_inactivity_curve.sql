{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set silences = churnhouse.own('churn_int_silences') %}

with curve as (
    {{ churnhouse.inactivity_curve(
        churnhouse.own('churn_inactivity_pivot'),
        churnhouse.setting('curve_limit'),
        churnhouse.setting('curve_average')
    ) }}
),

period_ends as (
    select
        customer_id,
        last_day as snapshot_day
    from {{ silences }}
    where {{ run.has_subscriptions == 1 }} and segment_name = 'all'
),

outcomes as ({{ churnhouse.labelled('period_ends', dict(run, has_labels=false)) }}),

cancellations as (
    select
        silences.segment_name,
        silences.segment_value,
        silences.inactive_periods,
        count(*) as subscribers,
        count(case when outcomes.churned then 1 end) / count(*) as cancellation_rate
    from {{ silences }} as silences
    inner join outcomes
        on silences.customer_id = outcomes.customer_id and silences.last_day = outcomes.snapshot_day
    group by all
)

select
    curve.*,
    cancellations.subscribers,
    cancellations.cancellation_rate
from curve
left join cancellations
    on
        curve.segment_name = cancellations.segment_name
        and curve.segment_value = cancellations.segment_value
        and curve.inactive_periods = cancellations.inactive_periods
