{#- The two kinds of spell behind churn_int_spells. docs/definitions.md states the rules. -#}

{#- Whether a row of churn_int_event_totals counts as activity. -#}
{% macro is_qualifying() %}
    {% set types = churnhouse.setting('active_event_types') %}
    {{ return('quantity > 0' ~ (' and ' ~ churnhouse.is_one_of('event_type', types) if types else '')) }}
{% endmacro %}


{% macro activity_spells(breaks, calendar, run) %}
-- A spell lasts from the end of one long break to the start of the next.
with bounded as (
    select
        breaks.customer_id,
        breaks.next_day as start_day,
        lead(breaks.last_day) over (partition by breaks.customer_id order by breaks.next_day nulls last) as last_day
    from {{ breaks }} as breaks
    left join {{ calendar }} as began on breaks.last_day = began.calendar_day
    left join {{ calendar }} as ended on breaks.next_day = ended.calendar_day
    where coalesce(ended.silence_day - began.silence_day > {{ run.gap }}, true)
),

clock as (
    select silence_day, min(calendar_day) as calendar_day
    from {{ calendar }}
    group by silence_day
)

select
    bounded.customer_id,
    row_number() over (partition by bounded.customer_id order by bounded.start_day) as spell_number,
    bounded.start_day,
    case when clock.calendar_day is not null then bounded.last_day + 1 end as end_day,
    coalesce(clock.calendar_day, {{ run.as_of + 1 }}) as until_day,
    case when clock.calendar_day is null then 'active' else 'churned' end as status,
    cast(null as string) as end_reason
from bounded
inner join {{ calendar }} as calendar on bounded.last_day = calendar.calendar_day
left join clock on calendar.silence_day + {{ run.gap }} = clock.silence_day
{% endmacro %}


{% macro subscription_spells(terms, run) %}
{% set is_completion = churnhouse.is_one_of('end_reason', churnhouse.setting('non_churn_reasons')) %}
-- A row that covers no day makes a spell only for a customer who has nothing else.
with covering as (
    select *
    from {{ terms }}
    qualify until_day > start_day
        or (term_number = 1 and not bool_or(until_day > start_day) over (partition by customer_id))
),

marked as (
    select
        *,
        coalesce(start_day - max(until_day) over (
            partition by customer_id order by term_number
            rows between unbounded preceding and 1 preceding
        ) > {{ run.gap }}, true) as is_start
    from covering
),

numbered as (
    select
        *,
        count(case when is_start then 1 end)
            over (partition by customer_id order by term_number) as spell_number
    from marked
),

-- The row that ends last gives the reason. Of several, one that says why the customer left wins.
spans as (
    select
        customer_id,
        spell_number,
        min(start_day) over (partition by customer_id, spell_number) as start_day,
        end_day,
        end_reason
    from numbered
    qualify row_number() over (
        partition by customer_id, spell_number
        order by until_day desc, end_reason is null, {{ is_completion }} = true, end_reason
    ) = 1
)

select
    customer_id,
    spell_number,
    start_day,
    end_day,
    case
        when end_day + {{ run.gap }} <= {{ run.as_of }} then end_day else {{ run.as_of + 1 }}
    end as until_day,
    case
        when end_day is null then 'active'
        when end_day + {{ run.gap }} > {{ run.as_of }} then 'in_grace'
        when {{ is_completion }} then 'completed'
        else 'churned'
    end as status,
    end_reason
from spans
{% endmacro %}
