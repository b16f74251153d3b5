{{ churnhouse.public_table() }}
{% set periods = churnhouse.own('churn_int_periods') %}

with counts as (
    select
        segment_name,
        segment_value,
        period_number,
        inactive_periods,
        count(*) as customers
    from {{ churnhouse.own('churn_int_silences') }}
    group by all
),

-- A silence that nobody continued still needs its row, with a rate of 0.
paired as (
    select
        coalesce(here.segment_name, earlier.segment_name) as segment_name,
        coalesce(here.segment_value, earlier.segment_value) as segment_value,
        coalesce(here.period_number, earlier.period_number + 1) as period_number,
        coalesce(here.inactive_periods, earlier.inactive_periods + 1) as inactive_periods,
        coalesce(here.customers, 0) as customers,
        earlier.customers as previous_customers
    from counts as here
    full join counts as earlier
        on
            here.segment_name = earlier.segment_name and here.segment_value = earlier.segment_value
            and here.period_number = earlier.period_number + 1
            and here.inactive_periods = earlier.inactive_periods + 1
)

select
    paired.segment_name,
    paired.segment_value,
    periods.period_start,
    paired.inactive_periods,
    paired.customers,
    paired.previous_customers,
    -- An outage silences everyone, and then brings them all back.
    case
        when not (periods.is_outage or previous.is_outage) then paired.customers / paired.previous_customers
    end as continuation_rate
from paired
inner join {{ periods }} as periods on paired.period_number = periods.period_number
left join {{ periods }} as previous on paired.period_number = previous.period_number + 1
where periods.is_complete
