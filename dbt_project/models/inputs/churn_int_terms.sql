-- One row per usable subscription row, as it looked on as_of: a later end, its reason and a
-- later notice are not known yet.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set subscriptions = churnhouse.own('churn_int_subscription_rows') %}
{% set further = churnhouse.further_columns(subscriptions) %}

with known as (
    select
        customer_id,
        started_at as start_day,
        case when ended_at between started_at and {{ run.as_of }} then ended_at end as end_day,
        case
            when cancelled_at <= {{ run.as_of }} then {{ churnhouse.real_day('cancelled_at') }}
        end as notice_day,
        {{ churnhouse.real_day('renews_at') }} as renewal_day,
        auto_renew,
        plan,
        monthly_amount,
        {% for column in further %}
            {{ column.sql }},
        {% endfor %}
        case when ended_at between started_at and {{ run.as_of }} then end_reason end as end_reason
    from {{ subscriptions }}
    where problem is null and started_at <= {{ run.as_of }}
)

select
    *,
    -- The first day that the row doesn't cover, or the day after as_of.
    coalesce(end_day, {{ run.as_of + 1 }}) as until_day,
    -- The end only separates rows that are alike in all else, so the order tells nothing of it.
    row_number() over (
        partition by customer_id
        order by {{ churnhouse.ascending(['start_day', 'monthly_amount', 'plan', 'renewal_day', 'auto_renew']
            + further | map(attribute='sql') | list + ['end_day', 'notice_day', 'end_reason']) }}
    ) as term_number
from known
