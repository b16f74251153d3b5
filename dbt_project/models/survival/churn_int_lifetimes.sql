-- One row per spell, or per row of the lifetimes input: at risk after `entry` and up to `duration`.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{#- The latest end that can have been confirmed. An activity spell ends the day after its last event. #}
{% set known_day = run.as_of - run.gap + (0 if run.has_subscriptions else 1) %}
{% set observed_from = churnhouse.setting('observed_from') %}

-- Someone who signed up before the data begins, and appears right at its start, was a customer
-- already. We see them only because they lasted until then, so they enter the risk set late.
with spells as (
    select
        spells.*,
        case
            when
                spells.spell_number = 1 and customers.sign_up_day < {{ run.first_day }}
                and spells.start_day <= {{ run.first_day + [run.gap, 31 * run.has_subscriptions] | max }}
                then customers.sign_up_day
            else spells.start_day
        end as origin_day,
        greatest(spells.start_day, {{ observed_from or 'null' }}) as seen_day,
        least(spells.end_day, {{ known_day }}) as last_day
    from {{ churnhouse.own('churn_int_spells') }} as spells
    left join {{ churnhouse.own('churn_int_customers') }} as customers
        on spells.customer_id = customers.customer_id and customers.version_number = 1
)

select
    customer_id,
    start_day,
    origin_day,
    cast(nullif(seen_day - origin_day, 0) as double) as entry,
    cast(last_day - origin_day as double) as duration,
    status = 'churned' as churned
from spells
where last_day > seen_day or (last_day = seen_day and seen_day = origin_day)

union all

select
    customer_id,
    null as start_day,
    null as origin_day,
    entry,
    duration,
    churned
from {{ churnhouse.own('churn_int_lifetime_rows') }}
where problem is null
