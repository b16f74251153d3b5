-- One row per anchor: its daily activity as a sparse list, and the earlier steps, in horizons
-- back, at which the customer had lapsed by what was known then.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set events = churnhouse.own('churn_int_events') %}
{% set calendar = churnhouse.own('churn_int_calendar') %}
{% set breaks = churnhouse.own('churn_int_breaks') %}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set days = churnhouse.own('churn_int_snapshot_days') %}
{#- As a constant, this lets the engine skip the older part of the log. #}
{% set first_day = run_query(
    'select min(calendar_day) from ' ~ calendar
    ~ ' where tracked_day > (select min(tracked_day) from ' ~ days ~ ') - ' ~ run.history
)[0][0] if execute %}

{% set entry = {
    'days_ago': 'anchors.tracked_day - calendar.tracked_day',
    'event_type': churnhouse.compact_text('events.event_type', 'select distinct event_type from ' ~ events ~ ' order by 1'),
    'quantity': 'cast(events.quantity as float)',
} %}
{% if run.has_amounts %}{% do entry.update({'amount': 'cast(events.amount as float)'}) %}{% endif %}
{% for measure in churnhouse.further_columns(events) %}
    {% do entry.update({measure.name: 'cast(events.' ~ measure.sql ~ ' as float)'}) %}
{% endfor %}

with anchors as (
    select snapshots.*
    from {{ days }} as snapshots
    inner join {{ churnhouse.own('churn_int_anchors') }} as anchors
        on snapshots.customer_id = anchors.customer_id and snapshots.snapshot_day = anchors.snapshot_day
),

activity as (
    select
        anchors.customer_id,
        anchors.snapshot_day,
        array_agg({{ churnhouse.struct(entry) }}) as activity
    from {{ events }} as events
    inner join {{ calendar }} as calendar on events.event_day = calendar.calendar_day
    inner join anchors
        on
            events.customer_id = anchors.customer_id and events.event_day <= anchors.snapshot_day
            and calendar.tracked_day > anchors.tracked_day - {{ run.history }}
    where events.event_day >= {{ first_day or 0 }}
    group by anchors.customer_id, anchors.snapshot_day
),

-- The days on which a customer counts as lapsed: uncovered, or silent for a whole horizon.
lapses as (
    {% if run.has_subscriptions %}
        select
            customer_id,
            max(until_day) over forward as from_day,
            lead(start_day, 1, {{ run.as_of + 1 }}) over forward as until_day
        from {{ terms }}
        window forward as (partition by customer_id order by term_number)
        qualify from_day < lead(start_day, 1, {{ run.as_of + 1 }}) over forward
    {% else %}
        select
            breaks.customer_id,
            clock.calendar_day as from_day,
            coalesce(breaks.next_day, {{ run.as_of + 1 }}) as until_day
        from {{ breaks }} as breaks
        inner join {{ calendar }} as began on breaks.last_day = began.calendar_day
        inner join {{ calendar }} as clock
            on began.tracked_day + {{ run.horizon }} = clock.tracked_day and not clock.is_outage
    {% endif %}
),

steps as (
    select
        customer_id,
        snapshot_day,
        {{ churnhouse.each_integer(0, run.snapshots - 1) }} as steps_ago
    from anchors
),

lapsed as (
    select
        steps.customer_id,
        steps.snapshot_day,
        array_agg(steps.steps_ago) as lapsed_steps
    from steps
    inner join lapses
        on
            steps.customer_id = lapses.customer_id
            and steps.snapshot_day - steps.steps_ago * {{ run.horizon }} >= lapses.from_day
            and steps.snapshot_day - steps.steps_ago * {{ run.horizon }} < lapses.until_day
    group by steps.customer_id, steps.snapshot_day
)

select
    anchors.customer_id,
    anchors.snapshot_day,
    activity.activity,
    lapsed.lapsed_steps
from anchors
left join activity
    on anchors.customer_id = activity.customer_id and anchors.snapshot_day = activity.snapshot_day
left join lapsed
    on anchors.customer_id = lapsed.customer_id and anchors.snapshot_day = lapsed.snapshot_day
