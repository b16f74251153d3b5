{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set periods = churnhouse.own('churn_int_periods') %}
{% set members = churnhouse.own('churn_int_cohort_members') %}
{% set movements = {
    'opening': 'opening',
    'new': 'case when opening = 0 and not has_paid then closing end',
    'expansion': 'case when opening > 0 and closing > opening then closing - opening end',
    'reactivated': 'case when opening = 0 and has_paid then closing end',
    'contraction': 'case when closing > 0 and closing < opening then opening - closing end',
    'churned': 'case when closing = 0 and not is_completed then opening end',
    'completed': 'case when closing = 0 and is_completed then opening end',
    'closing': 'closing',
} %}

-- A spell has a row for the period in which it ends, so every fall to nothing is among these.
with amounts as (
    select
        customer_id,
        period_number,
        revenue as closing,
        lag(revenue, 1, 0) over forward as opening,
        count(case when revenue > 0 then 1 end) over forward > cast(revenue > 0 as integer) as has_paid
    from {{ churnhouse.own('churn_int_customer_periods') }}
    where {{ run.has_revenue == 1 }}
    window forward as (partition by customer_id order by period_number)
),

-- The opening amount belongs to the first spell that ends in a period.
endings as (
    select
        spells.customer_id,
        calendar.period_number,
        min_by(spells.status, spells.spell_number) = 'completed' as is_completed
    from {{ churnhouse.own('churn_int_spells') }} as spells
    inner join {{ churnhouse.own('churn_int_calendar') }} as calendar
        on spells.until_day = calendar.calendar_day
    group by spells.customer_id, calendar.period_number
),

changes as (
    select
        members.segment_name,
        members.segment_value,
        amounts.*,
        coalesce(endings.is_completed, false) as is_completed
    from amounts
    inner join {{ members }} as members on amounts.customer_id = members.customer_id
    left join endings
        on amounts.customer_id = endings.customer_id and amounts.period_number = endings.period_number
),

beginnings as (
    select
        segment_name,
        segment_value,
        min(cohort_period) as period_number
    from {{ members }}
    where {{ run.has_revenue == 1 }}
    group by segment_name, segment_value
),

totals as (
    select
        beginnings.segment_name,
        beginnings.segment_value,
        periods.period_start,
        {% for name, amount in movements.items() %}
            cast(coalesce(sum({{ amount }}), 0) as double) as {{ churnhouse.identifier(name) }},
        {% endfor %}
        max(periods.last_day) + {{ run.gap }} > {{ run.as_of }} as is_provisional
    from beginnings
    inner join {{ periods }} as periods
        on beginnings.period_number <= periods.period_number and periods.is_complete
    left join changes
        on
            beginnings.segment_name = changes.segment_name
            and beginnings.segment_value = changes.segment_value
            and periods.period_number = changes.period_number
    group by beginnings.segment_name, beginnings.segment_value, periods.period_start
)

select
    *,
    1 - (contraction + churned + completed) / nullif(opening, 0) as gross_retention,
    1 + (expansion - contraction - churned - completed) / nullif(opening, 0) as net_retention
from totals
