-- One row per customer and day with any event. Only qualifying events make a day active or count
-- in quantity; money and measures come from all of them.
{{ churnhouse.internal() }}
{% set events = churnhouse.own('churn_int_events') %}

with totals as (
    select
        customer_id,
        event_day,
        bool_or(is_active) as is_active,
        {% for measure in churnhouse.further_columns(events) %}
            sum({{ measure.sql }}) as {{ measure.sql }},
        {% endfor %}
        cast(sum(case when is_active then quantity else 0 end) as decimal(18, 4)) as quantity,
        cast(coalesce(sum(amount), 0) as decimal(18, 4)) as amount
    from {{ events }}
    group by customer_id, event_day
)

select
    totals.*,
    calendar.period_number,
    calendar.tracked_day,
    calendar.silence_day,
    -- Days since the previous active day, on each clock.
    calendar.tracked_day - lag(calendar.tracked_day) over like_days as tracked_gap,
    calendar.silence_day - lag(calendar.silence_day) over like_days as silence_gap,
    lag(totals.event_day) over like_days as previous_day,
    lead(totals.event_day) over like_days as next_day
from totals
inner join {{ churnhouse.own('churn_int_calendar') }} as calendar
    on totals.event_day = calendar.calendar_day
window like_days as (partition by totals.customer_id, totals.is_active order by totals.event_day)
