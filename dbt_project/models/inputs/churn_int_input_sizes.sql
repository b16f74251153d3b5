-- One row per input and day: its usable rows. An input without dates has them all on one early day.
{{ churnhouse.internal() }}

select
    'events' as input,
    day_key as calendar_day,
    identified_rows as row_count
from {{ churnhouse.own('churn_int_event_days') }}
where day_key != {{ churnhouse.no_day() }}

{% for input, model, day in [
    ('subscriptions', 'subscription_rows', 'started_at'),
    ('customers', 'customer_rows', 'greatest(valid_from, signed_up_at)'),
    ('lifetimes', 'lifetime_rows', 'null'),
] %}
    union all
    select
        '{{ input }}' as input,
        coalesce({{ day }}, {{ churnhouse.no_day() }}) as calendar_day,
        count(*) as row_count
    from {{ churnhouse.own('churn_int_' ~ model) }}
    where problem is null
    group by 2
{% endfor %}

union all
select
    'do_not_contact' as input,
    {{ churnhouse.no_day() }} as calendar_day,
    count(*) as row_count
from {{ churnhouse.own('churn_int_do_not_contact') }}
