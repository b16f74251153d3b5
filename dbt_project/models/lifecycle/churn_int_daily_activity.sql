-- The rows of churn_int_customer_days up to as_of, without those on placeholder dates.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set days = churnhouse.own('churn_int_customer_days') %}

select
    customer_id,
    day_key as event_day,
    is_active,
    {% for measure in churnhouse.further_columns(days) %}
        {{ measure.sql }},
    {% endfor %}
    quantity,
    amount,
    case when previous_day >= {{ run.first_event_day }} then previous_day end as previous_day
from {{ days }}
where row_count > 0 and day_key between {{ run.first_event_day }} and {{ run.as_of }}
