-- One row per customer whose fate is known, up to 50,000 of them: what the leak check compares
-- their attributes with. Customers are compared only with those who began about when they did.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set spells = churnhouse.own('churn_int_spells') %}
{% set given = churnhouse.own('churn_int_given_labels') %}
{% set daily = churnhouse.own('churn_int_daily_activity') %}
{% set terms = churnhouse.own('churn_int_terms') %}

with fates as (
    {% if run.has_labels %}
        select
            customer_id,
            max_by(churned, label_day) as is_gone,
            floor(min(label_day) / 91) as cohort
        from {{ given }}
        where not is_scored
        group by customer_id
    {% else %}
        select
            customer_id,
            max_by(status, spell_number) = 'churned' as is_gone,
            floor(min(start_day) / 91) as cohort
        from {{ spells }}
        group by customer_id
        -- A fresh leaver may not be marked as one yet, so they would blur the comparison.
        having
            max_by(status, spell_number) = 'active'
            or (
                max_by(status, spell_number) = 'churned'
                and max(until_day) <= {{ run.as_of - (0 if run.has_subscriptions else run.gap) }}
            )
    {% endif %}
),

sampled as (
    select * from fates
    order by {{ churnhouse.stable_hash('customer_id') }}, customer_id
    limit 50000
),

usage as (
    select
        daily.customer_id,
        min(daily.event_day) as first_day,
        max(daily.event_day) as last_day,
        count(*) as days,
        sum(daily.quantity) as quantity,
        sum(daily.amount) as amount,
        min_by(daily.amount, daily.event_day) as first_amount
    from {{ daily }} as daily
    inner join sampled on daily.customer_id = sampled.customer_id
    group by daily.customer_id
),

billing as (
    select
        terms.customer_id,
        min(terms.start_day) as first_day,
        max(terms.until_day) as last_day,
        count(*) as terms,
        sum(terms.monthly_amount * (terms.until_day - terms.start_day)) as billed,
        min_by(terms.monthly_amount, case when terms.monthly_amount is not null then terms.term_number end)
            as first_amount
    from {{ terms }} as terms
    inner join sampled on terms.customer_id = sampled.customer_id
    group by terms.customer_id
)

select
    sampled.*,
    least(usage.first_day, billing.first_day) as first_day,
    coalesce(billing.first_amount, usage.first_amount) as first_amount,
    coalesce(billing.last_day, usage.last_day) - least(usage.first_day, billing.first_day) as lifetime,
    usage.last_day as last_event_day,
    usage.days,
    usage.quantity,
    usage.amount,
    billing.terms,
    billing.billed
from sampled
left join usage on sampled.customer_id = usage.customer_id
left join billing on sampled.customer_id = billing.customer_id
