{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set periods = churnhouse.own('churn_int_periods') %}
{% set customers = churnhouse.own('churn_int_customers') %}

with members as (
    select members.*
    from {{ churnhouse.own('churn_int_cohort_members') }} as members
    {% if not run.has_subscriptions %}
        -- Someone who signed up before the log began is no newcomer when they first appear in it.
        anti join {{ customers }} as customers
            on
                members.customer_id = customers.customer_id
                and customers.sign_up_day < {{ churnhouse.period_start_day(run.first_day, churnhouse.setting('period')) }}
    {% endif %}
),

sizes as (
    select
        segment_name,
        segment_value,
        cohort_period,
        count(*) as customers
    from members
    group by all
),

kept as (
    select
        members.segment_name,
        members.segment_value,
        members.cohort_period,
        present.period_number,
        count(*) as retained
    from members
    inner join {{ churnhouse.own('churn_int_customer_periods') }} as present
        on members.customer_id = present.customer_id
    where present.{{ 'is_subscribed' if run.has_subscriptions else 'is_active' }}
    group by all
),

grid as (
    select
        sizes.segment_name,
        sizes.segment_value,
        cohort.period_start as cohort_start,
        later.period_number - cohort.period_number as age,
        sizes.customers,
        later.is_complete {{ 'and not later.is_outage' if not run.has_subscriptions }} as is_complete,
        coalesce(kept.retained, 0) as retained
    from sizes
    inner join {{ periods }} as cohort on sizes.cohort_period = cohort.period_number
    inner join {{ periods }} as later on sizes.cohort_period <= later.period_number
    left join kept
        on
            sizes.segment_name = kept.segment_name and sizes.segment_value = kept.segment_value
            and sizes.cohort_period = kept.cohort_period and later.period_number = kept.period_number
)

select
    segment_name,
    segment_value,
    cohort_start,
    age,
    customers,
    case when is_complete then retained end as retained,
    case when is_complete then retained / customers end as retention_rate,
    is_complete,
    sum(case when is_complete then retained end) over same_age
    / sum(case when is_complete then customers end) over same_age as average_retention_rate
from grid
window same_age as (partition by segment_name, segment_value, age)
