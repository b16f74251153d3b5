{#- The two kinds of spell behind churn_int_spells. docs/definitions.md states the rules. -#}

{% macro activity_spells(daily, calendar, run) %}
with edges as (
    select
        customer_id,
        event_day,
        previous_day,
        next_day,
        coalesce(silence_gap > {{ run.gap }}, true) as is_start
    from {{ daily }}
    where is_active and (silence_gap > {{ run.gap }} or previous_day is null or next_day is null)
),

-- A spell's last active day is the one before the next spell's first, or the last of all.
bounded as (
    select
        customer_id,
        is_start,
        event_day as start_day,
        case
            when lead(is_start) over forward then lead(previous_day) over forward
            else coalesce(lead(event_day) over forward, event_day)
        end as last_day
    from edges
    window forward as (partition by customer_id order by event_day)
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
where bounded.is_start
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
