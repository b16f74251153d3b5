-- One row per lifetime and segment name, with the segment of the period in which it began.
{{ churnhouse.internal() }}
{% set lifetimes = churnhouse.own('churn_int_lifetimes') %}
{% set given = churnhouse.own('churn_int_lifetime_rows') %}

-- A value tier is earned by the end of that period, so it counts only from then on.
with placed as (
    select
        segments.segment_name,
        segments.segment_value,
        lifetimes.duration,
        lifetimes.churned,
        greatest(
            lifetimes.entry,
            case when segments.segment_name = 'value_tier' then periods.last_day - lifetimes.origin_day end
        ) as entry
    from {{ lifetimes }} as lifetimes
    inner join {{ churnhouse.own('churn_int_calendar') }} as calendar
        on lifetimes.start_day = calendar.calendar_day
    inner join {{ churnhouse.own('churn_int_periods') }} as periods
        on calendar.period_number = periods.period_number
    inner join {{ churnhouse.own('churn_int_segments') }} as segments
        on lifetimes.customer_id = segments.customer_id and calendar.period_number = segments.period_number
)

select * from placed
where coalesce(entry = 0 or entry < duration, true)

{% set segments = churnhouse.column_setting('segments') %}
{% for column in [none] + churnhouse.further_columns(given) | selectattr('key', 'in', segments) | list %}
    union all
    select
        {{ churnhouse.text(column.key if column else 'all') }} as segment_name,
        coalesce({{ churnhouse.cast_by_role(column.sql, column.kind, 'text') if column else "'all'" }}, '(none)')
            as segment_value,
        duration,
        churned,
        entry
    from {{ given }}
    where problem is null
{% endfor %}
