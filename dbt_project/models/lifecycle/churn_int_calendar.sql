-- One row per day up to as_of, with its period and two clocks that stop during outages:
-- tracked_day (for features and labels) during all, silence_day (for spells) during those that
-- last half of gap_days or more and would otherwise end everyone's spell.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set period = churnhouse.setting('period') %}

with all_days as (
    select {{ churnhouse.each_integer(run.first_day, run.as_of) }} as calendar_day
),

flagged as (
    select
        all_days.calendar_day,
        {{ churnhouse.period_start_day('all_days.calendar_day', period) }} as period_start_day,
        coalesce(outages.days, 0) as outage_days
    from all_days
    left join {{ churnhouse.own('churn_int_outages') }} as outages
        on all_days.calendar_day >= outages.from_day and all_days.calendar_day < outages.until_day
)

select
    calendar_day,
    period_start_day,
    outage_days > 0 as is_outage,
    cast(dense_rank() over (order by period_start_day) as integer) as period_number,
    cast(calendar_day - count(case when outage_days > 0 then 1 end) over so_far as integer) as tracked_day,
    cast(
        calendar_day
        - count(case when 2 * outage_days >= greatest({{ run.gap }}, 1) then 1 end) over so_far
        as integer
    ) as silence_day
from flagged
window so_far as (order by calendar_day)
