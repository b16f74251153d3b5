-- One row per labelled example: the time from it until the customer left, or until we stop
-- knowing. Leaving within the horizon is the same thing as the example's label.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{% set spells = churnhouse.own('churn_int_spells') %}
{% set breaks = churnhouse.own('churn_int_breaks') %}
{% set calendar = churnhouse.own('churn_int_calendar') %}

with examples as (
    select * from {{ churnhouse.own('churn_int_examples') }}
    where churned is not null
)

{% if run.has_lifetimes %}
    select
        examples.example_number,
        lifetimes.duration,
        lifetimes.churned as has_left,
        lifetimes.entry
    from examples
    inner join {{ lifetimes }} as lifetimes on examples.customer_id = lifetimes.customer_id

{% elif run.has_labels %}
    select
        example_number,
        {{ run.horizon }} as duration,
        churned as has_left,
        null as entry
    from examples

{% elif run.has_subscriptions %}
    select
        examples.example_number,
        least(spells.until_day, {{ run.as_of - run.gap }}) - examples.snapshot_day as duration,
        spells.status = 'churned' as has_left,
        null as entry
    from examples
    inner join {{ spells }} as spells
        on
            examples.customer_id = spells.customer_id
            and examples.snapshot_day >= spells.start_day and examples.snapshot_day < spells.until_day

{% else %}
    {{ churnhouse.time_to_silence('examples', breaks, calendar, run) }}
{% endif %}
