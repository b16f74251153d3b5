-- One row per row of the events input. day_key is the day, or a stand-in for the rows without one.
{{ churnhouse.internal('view') }}
{% set repeated = churnhouse.own('churn_int_repeated_events') %}

with typed as ({{ churnhouse.identified_input('events') }}),

flagged as (
    select
        typed.*,
        false as is_repeat
    from typed
    {% if 'event_id' in churnhouse.input_columns('events') %}
        anti join {{ repeated }} as repeated on typed.event_id = repeated.event_id
        union all
        select * from {{ repeated }}
    {% endif %}
)

select
    *,
    coalesce(occurred_at, {{ churnhouse.no_day() }}) as day_key
from flagged
