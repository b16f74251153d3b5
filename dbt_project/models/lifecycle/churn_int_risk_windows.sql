-- A customer is at risk on every day of [from_day, until_day). Windows may overlap.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set spells = churnhouse.own('churn_int_spells') %}

select
    customer_id,
    start_day as from_day,
    until_day
from {{ terms if run.has_subscriptions else spells }}
where until_day > start_day
