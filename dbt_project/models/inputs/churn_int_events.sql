-- One row per customer, day and event type: what happened up to as_of.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set totals = churnhouse.own('churn_int_event_totals') %}
{% set active_types = churnhouse.setting('active_event_types') %}

select
    customer_id,
    event_day,
    event_type,
    quantity,
    amount,
    {% for measure in churnhouse.further_columns(totals) %}
        {{ measure.sql }},
    {% endfor %}
    quantity > 0
    {% if active_types %}and {{ churnhouse.is_one_of('event_type', active_types) }}{% endif %} as is_active
from {{ totals }}
where problem is null and event_day between {{ run.first_event_day }} and {{ run.as_of }}
