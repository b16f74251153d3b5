-- One row per customer and snapshot day: every feature, from what was known on that day.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set activity = churnhouse.own('churn_int_activity_features') %}
{% set billing = churnhouse.own('churn_int_subscription_features') %}
{% set customers = churnhouse.own('churn_int_customers') %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{% set horizon = run.horizon %}

select
    snapshots.customer_id,
    snapshots.snapshot_day,
    {% if run.has_events %}
        {{ churnhouse.all_but('activity', 'customer_id, snapshot_day') }},
        (activity.days_silent + 1) / (activity.usual_gap + 1) as silence_in_usual_gaps,
        -- Rates stay comparable as the log grows longer; totals don't.
        {{ horizon }} * activity.active_days_ever / (activity.days_known + {{ horizon }}) as active_days_per_horizon,
        activity.events_ever / nullif(activity.active_days_ever, 0) as events_per_active_day,
        {% if run.has_amounts %}
            {{ horizon }} * activity.amount_ever / greatest(activity.days_known, {{ horizon }}) as amount_per_horizon,
            activity.amount_ever / nullif(activity.active_days_ever, 0) as amount_per_active_day,
        {% endif %}
    {% endif %}
    {% if run.has_subscriptions %}
        {{ churnhouse.all_but('billing', 'customer_id, snapshot_day') }},
    {% endif %}
    {% for column in churnhouse.further_columns(customers) %}
        {{ churnhouse.attribute_feature('customers', column, 'snapshots.snapshot_day') }},
    {% endfor %}
    {% if run.has_lifetimes %}
        {% for column in churnhouse.further_columns(lifetimes) %}
            {{ churnhouse.attribute_feature('lifetimes', column, 0) }},
        {% endfor %}
        lifetimes.duration as lifetime_so_far,
    {% endif %}
    round(sin(2 * pi() * snapshots.snapshot_day / 365.25e0), 6) as season_sine,
    round(cos(2 * pi() * snapshots.snapshot_day / 365.25e0), 6) as season_cosine,
    greatest(
        case
            when customers.sign_up_day <= snapshots.snapshot_day then snapshots.snapshot_day - customers.sign_up_day
        end,
        activity.days_known - 1,
        billing.days_since_first_term
    ) as tenure_days
from {{ churnhouse.own('churn_int_snapshot_days') }} as snapshots
left join {{ activity }} as activity
    on snapshots.customer_id = activity.customer_id and snapshots.snapshot_day = activity.snapshot_day
left join {{ billing }} as billing
    on snapshots.customer_id = billing.customer_id and snapshots.snapshot_day = billing.snapshot_day
left join {{ customers }} as customers
    on {{ churnhouse.version_on('snapshots.customer_id', 'snapshots.snapshot_day') }}
{% if run.has_lifetimes %}
    inner join {{ lifetimes }} as lifetimes on snapshots.customer_id = lifetimes.customer_id
{% endif %}
