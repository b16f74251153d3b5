-- One row per customer, segment name and complete period since their first activity. A customer
-- keeps the segment of their last active period, so that nobody changes segment while silent.
{{ churnhouse.internal('view') }}

select
    activity.customer_id,
    segments.segment_name,
    segments.segment_value,
    periods.period_number,
    periods.last_day,
    activity.inactive_periods
from {{ churnhouse.own('churn_activity') }} as activity
inner join {{ churnhouse.own('churn_int_periods') }} as periods
    on activity.period_start = periods.period_start
inner join {{ churnhouse.own('churn_int_segments') }} as segments
    on
        activity.customer_id = segments.customer_id
        and periods.period_number - activity.inactive_periods = segments.period_number
where activity.inactive_periods >= 0
