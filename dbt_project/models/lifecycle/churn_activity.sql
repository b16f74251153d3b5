{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set calendar = churnhouse.own('churn_int_calendar') %}

with active as (
    select
        customer_id,
        period_number
    from {{ churnhouse.own('churn_int_customer_periods') }}
    where is_active
),

-- Each run of periods begins with an active one, or with the sign-up if that came earlier.
beginnings as (
    select
        customer_id,
        period_number,
        true as is_active
    from active
    union all
    select
        customers.customer_id,
        calendar.period_number,
        false as is_active
    from {{ churnhouse.own('churn_int_customers') }} as customers
    inner join {{ calendar }} as calendar
        on greatest(customers.sign_up_day, {{ run.first_event_day }}) = calendar.calendar_day
    anti join active
        on customers.customer_id = active.customer_id and calendar.period_number >= active.period_number
    where {{ run.has_events == 1 }} and customers.version_number = 1 and customers.sign_up_day is not null
),

runs as (
    select
        *,
        lead(period_number, 1, (select max(days.period_number) + 1 from {{ calendar }} as days))
            over (partition by customer_id order by period_number) as next_beginning
    from beginnings
),

spread as (
    select
        customer_id,
        is_active,
        period_number as beginning,
        {{ churnhouse.each_integer('period_number', 'next_beginning - 1') }} as period_number
    from runs
)

select
    spread.customer_id,
    periods.period_start,
    spread.is_active and spread.period_number = spread.beginning as is_active,
    case when spread.is_active then spread.period_number - spread.beginning else -1 end as inactive_periods
from spread
inner join {{ churnhouse.own('churn_int_periods') }} as periods
    on spread.period_number = periods.period_number
where periods.is_complete
