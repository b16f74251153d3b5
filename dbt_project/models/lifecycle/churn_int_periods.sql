-- One row per period, up to the one that holds as_of. last_day is no later than as_of.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}

select
    period_number,
    {{ churnhouse.date_of('period_start_day') }} as period_start,
    max(calendar_day) as last_day,
    period_start_day
    < {{ churnhouse.period_start_day(run.as_of + 1, churnhouse.setting('period')) }} as is_complete,
    2 * count(case when is_outage then 1 end) >= count(*) as is_outage
from {{ churnhouse.own('churn_int_calendar') }}
group by period_number, period_start_day
