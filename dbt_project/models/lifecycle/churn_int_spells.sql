-- One row per customer and unbroken spell, in day numbers. until_day is the first day on which
-- the customer no longer counts as one: it lies after as_of until an end is confirmed.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set breaks = churnhouse.own('churn_int_breaks') %}
{% set calendar = churnhouse.own('churn_int_calendar') %}

{% if run.has_subscriptions %}
    {{ churnhouse.subscription_spells(terms, run) }}
{% else %}
    {{ churnhouse.activity_spells(breaks, calendar, run) }}
{% endif %}
