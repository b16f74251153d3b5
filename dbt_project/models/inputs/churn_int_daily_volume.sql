-- One row per day with any data: how many customers did the day's most common thing. It comes
-- from the events if there are any, else from the starts and notices of subscriptions. Counting
-- every type would let a server's own events hide an outage of the tracker.
{{ churnhouse.internal() }}
{% set totals = churnhouse.own('churn_int_event_totals') %}
{% set subscriptions = churnhouse.own('churn_int_subscription_rows') %}

with happenings as (
    {% if churnhouse.input_relation('events') %}
        select
            event_day as calendar_day,
            event_type as happening
        from {{ totals }}
        where problem is null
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
