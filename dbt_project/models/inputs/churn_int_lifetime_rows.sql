-- One row per row of the lifetimes input, with its problem if it is set aside. Each row is a
-- lifetime of its own: a missing or repeated id gets a number.
-- depends_on: {{ churnhouse.own('churn_int_settings') }}
{{ churnhouse.internal() }}
{% set attributes = [] %}
{% for key in churnhouse.attribute_keys('lifetimes', churnhouse.input_columns('lifetimes')) %}
    {% do attributes.append(churnhouse.identifier('lifetimes:' ~ key)) %}
{% endfor %}

with typed as ({{ churnhouse.typed_input('lifetimes') }}),

numbered as (
    select
        *,
        row_number() over (
            partition by customer_id
            order by {{ churnhouse.ascending(attributes + ['duration', 'churned', 'entry']) }}
        ) as copy_number
    from typed
)

select
    {{ churnhouse.all_but('numbered', 'customer_id, duration, entry, copy_number') }},
    case
        when customer_id is null then 'row ' || copy_number
        when copy_number > 1 then customer_id || ' #' || copy_number
        else customer_id
    end as customer_id,
    cast(duration as double) as duration,
    cast(case when entry > 0 then entry end as double) as entry,
    customer_id is not null and copy_number > 1 as is_repeated_id,
    case
        when duration is null then 'unreadable_duration'
        when churned is null then 'unreadable_flag'
        when duration < 0 then 'negative_duration'
        when entry > 0 and entry >= duration then 'entry_not_before_end'
    end as problem
from numbered
