-- One row per customer and break in activity that is long enough to end a spell or to decide a
-- label, with the active days on either side. The time before their first, and after their last,
-- are breaks too. A subscription business needs none.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set daily = churnhouse.own('churn_int_daily_activity') %}

select
    customer_id,
    previous_day as last_day,
    event_day as next_day
from {{ daily }}
where
    {{ run.has_subscriptions == 0 }} and is_active
    and coalesce(event_day - previous_day > {{ [run.gap, run.horizon] | min }}, true)

union all

select
    customer_id,
    max(event_day) as last_day,
    null as next_day
from {{ daily }}
where {{ run.has_subscriptions == 0 }} and is_active
group by customer_id
