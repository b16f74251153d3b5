-- One row per customer and period in which they had an event or a subscription.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set terms = churnhouse.own('churn_int_terms') %}

with usage as (
    select
        daily.customer_id,
        calendar.period_number,
        bool_or(daily.is_active) as is_active,
        sum(daily.quantity) as quantity,
        sum(daily.amount) as amount
    from {{ churnhouse.own('churn_int_daily_activity') }} as daily
    inner join {{ churnhouse.own('churn_int_calendar') }} as calendar on daily.event_day = calendar.calendar_day
    group by daily.customer_id, calendar.period_number
),

spell_periods as (
    select
        spells.customer_id,
        spells.until_day,
        {{ churnhouse.each_integer('opening.period_number', 'closing.period_number') }} as period_number
    from {{ churnhouse.own('churn_int_spells') }} as spells
    inner join {{ churnhouse.own('churn_int_calendar') }} as opening
        on spells.start_day = opening.calendar_day
    inner join {{ churnhouse.own('churn_int_calendar') }} as closing
        on least(spells.until_day, {{ run.as_of }}) = closing.calendar_day
    where {{ run.has_subscriptions == 1 }}
),

period_ends as (
    select
        spell_periods.customer_id,
        periods.period_number,
        periods.last_day,
        bool_or(periods.last_day < spell_periods.until_day) as is_subscribed
    from spell_periods
    inner join {{ churnhouse.own('churn_int_periods') }} as periods
        on spell_periods.period_number = periods.period_number
    group by spell_periods.customer_id, periods.period_number, periods.last_day
),

-- In a bridged gap or in grace, the rows of the last covered day still count.
billed_terms as (
    select
        period_ends.customer_id,
        period_ends.period_number,
        terms.monthly_amount
    from period_ends
    inner join {{ terms }} as terms
        on period_ends.customer_id = terms.customer_id and period_ends.last_day >= terms.start_day
    where period_ends.is_subscribed and terms.until_day > terms.start_day
    qualify
        terms.until_day > least(
            period_ends.last_day,
            max(terms.until_day) over (partition by period_ends.customer_id, period_ends.period_number) - 1
        )
),

billing as (
    select
        period_ends.customer_id,
        period_ends.period_number,
        period_ends.is_subscribed,
        greatest(sum(billed_terms.monthly_amount), 0) as revenue
    from period_ends
    left join billed_terms
        on
            period_ends.customer_id = billed_terms.customer_id
            and period_ends.period_number = billed_terms.period_number
    group by period_ends.customer_id, period_ends.period_number, period_ends.is_subscribed
)

select
    coalesce(usage.customer_id, billing.customer_id) as customer_id,
    coalesce(usage.period_number, billing.period_number) as period_number,
    coalesce(usage.is_active, false) as is_active,
    coalesce(billing.is_subscribed, false) as is_subscribed,
    coalesce(billing.revenue, 0) as revenue,
    -- What value tiers rank by: the best measure of worth that the inputs have.
    coalesce(
        {{ 'billing.revenue' if run.has_revenue else 'usage.amount' if run.has_amounts else 'usage.quantity' }},
        0
    ) as spend
from usage
full join billing
    on usage.customer_id = billing.customer_id and usage.period_number = billing.period_number
