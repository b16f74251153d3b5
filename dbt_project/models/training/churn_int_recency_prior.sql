-- One row: the mean days to wait for a visit, or with subscriptions for a leaver. It gives the
-- recency model its scale before any label is known.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set spells = churnhouse.own('churn_int_spells') %}
{% set daily = churnhouse.own('churn_int_daily_activity') %}

{% if run.has_subscriptions %}
    -- As if one more customer had stayed for a year.
    select
        (coalesce(sum(until_day - start_day), 0) + 365)
        / (count(case when status = 'churned' then 1 end) + 1) as wait
    from {{ spells }}
{% else %}
    select
        (coalesce(sum(case when previous_day is null then {{ run.as_of + 1 }} - event_day end), 0) + {{ run.horizon }})
        / (count(previous_day) + 1) as wait
    from {{ daily }}
    where is_active
{% endif %}
