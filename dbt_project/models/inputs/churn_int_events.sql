-- One row per customer, day and event type: what happened up to as_of.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set totals = churnhouse.own('churn_int_event_totals') %}

select
    customer_id,
    event_day,
    event_type,
    {% for measure in churnhouse.further_columns(totals) %}
        {{ measure.sql }},
    {% endfor %}
    quantity,
    amount
from {{ totals }}
where problem is null and event_day between {{ run.first_event_day }} and {{ run.as_of }}
