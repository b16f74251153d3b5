-- One row per customer, day and event type: the only pass over the event log. Rows that are set
-- aside stay here, under their problem, for churn_data_quality to count.
{{ churnhouse.internal() }}
{% set measures = [] %}
{% for key in churnhouse.column_setting('measures') %}
    {% do measures.append(churnhouse.identifier('events:' ~ key)) %}
{% endfor %}

with typed as not materialized ({{ churnhouse.identified_input('events') }}),

{% if 'event_id' in churnhouse.input_columns('events') %}
    repeated_ids as (
        select event_id
        from typed
        where event_id is not null
        group by event_id
        having count(*) > 1
    ),

    -- The earliest usable copy counts, so that a later one never changes the past.
    flagged as (
        select
            typed.*,
            row_number() over (
                partition by typed.event_id
                order by
                    typed.customer_id is null, typed.occurred_at nulls last, typed.customer_id,
                    {% for measure in measures %}typed.{{ measure }},{% endfor %}
                    typed.event_type, typed.amount, typed.quantity
            ) > 1 as is_repeat
        from typed
        inner join repeated_ids on typed.event_id = repeated_ids.event_id
        union all
        select
            typed.*,
            false as is_repeat
        from typed
        anti join repeated_ids on typed.event_id = repeated_ids.event_id
    ),
{% else %}
    flagged as (
        select
            *,
            false as is_repeat
        from typed
    ),
{% endif %}

totals as (
    select
        customer_id,
        occurred_at as event_day,
        coalesce(event_type, 'event') as event_type,
        is_repeat,
        count(*) as row_count,
        sum(coalesce(abs(quantity), 1)) as quantity,
        sum(amount) as amount,
        {% for measure in measures %}
            sum({{ measure }}) as {{ measure }},
        {% endfor %}
        count(unreadable) as unreadable_rows,
        min(unreadable) as unreadable,
        count(case when quantity < 0 then 1 end) as negative_rows,
        min(case when is_repeat then event_id end) as repeated_id
    from flagged
    group by 1, 2, 3, 4
)

select
    {{ churnhouse.all_but('totals', 'is_repeat, quantity, amount') }},
    cast(quantity as decimal(18, 4)) as quantity,
    cast(amount as decimal(18, 4)) as amount,
    case
        when customer_id is null then 'missing_id'
        when event_day is null then 'missing_date'
        when is_repeat then 'repeated_row'
    end as problem
from totals
