-- One row per day with any data: how many customers had an event. Without events, it is the
-- greater of the day's starts and notices of subscriptions.
{{ churnhouse.internal() }}
{% set days = churnhouse.own('churn_int_customer_days') %}
{% set subscriptions = churnhouse.own('churn_int_subscription_rows') %}

with happenings as (
    {% if churnhouse.input_relation('events') %}
        select
            day_key as calendar_day,
            'event' as happening
        from {{ days }}
        where row_count > 0
    {% else %}
        select
            started_at as calendar_day,
            'start' as happening
        from {{ subscriptions }}
        where problem is null
        union all
        select
            cancelled_at as calendar_day,
            'notice' as happening
        from {{ subscriptions }}
        where problem is null and cancelled_at >= started_at
    {% endif %}
),

counts as (
    select
        calendar_day,
        count(*) as customers
    from happenings
    group by calendar_day, happening
)

select
    calendar_day,
    max(customers) as customers
from counts
group by calendar_day
