-- One row per snapshot with an earlier event. Ages are in tracked days, so that an outage is not
-- mistaken for silence. A window's total covers that many days up to and including the snapshot.
-- Totals become doubles, since Spark would round a quotient of decimals.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set daily = churnhouse.own('churn_int_daily_activity') %}
{% set calendar = churnhouse.own('churn_int_calendar') %}
{% set windows = [] %}
{% for horizons in [0.1, 0.25, 0.5, 1, 2, 4, 8] %}
    {% do windows.append([1, (horizons * run.horizon) | round | int] | max) %}
{% endfor %}

with history as (
    select
        snapshots.customer_id,
        snapshots.snapshot_day,
        snapshots.snapshot_day - daily.event_day as days_ago,
        snapshots.tracked_day - clock.tracked_day as age,
        case when daily.is_active then snapshots.tracked_day - clock.tracked_day end as active_age,
        clock.tracked_day - earlier.tracked_day as gap,
        {% for measure in churnhouse.further_columns(daily) %}
            daily.{{ measure.sql }},
        {% endfor %}
        daily.is_active,
        daily.quantity,
        daily.amount
    from {{ churnhouse.own('churn_int_snapshot_days') }} as snapshots
    inner join {{ daily }} as daily
        on snapshots.customer_id = daily.customer_id and snapshots.snapshot_day >= daily.event_day
    inner join {{ calendar }} as clock on daily.event_day = clock.calendar_day
    left join {{ calendar }} as earlier on daily.previous_day = earlier.calendar_day
)

select
    customer_id,
    snapshot_day,
    min(case when is_active then days_ago end) as days_inactive,
    min(active_age) as days_silent,
    max(age) + 1 as days_known,
    sum(gap) / count(gap) as usual_gap,
    max(gap) as longest_gap,
    sqrt(count(gap) * sum(gap * gap) - sum(gap) * sum(gap)) / count(gap) as gap_spread,
    min_by(gap, case when is_active then days_ago end) as last_gap,
    cast(min_by(quantity, case when is_active then days_ago end) as double) as last_day_events,
    {% for days in windows | unique %}
        count(case when active_age < {{ days }} then 1 end) as active_days_{{ days }}d,
        cast(sum(case when age < {{ days }} then quantity else 0 end) as double) as events_{{ days }}d,
        {% if run.has_amounts %}
            cast(sum(case when age < {{ days }} then amount else 0 end) as double) as amount_{{ days }}d,
        {% endif %}
    {% endfor %}
    {% for measure in churnhouse.further_columns(daily) %}
        {% for days in [windows[1], windows[3], windows[5]] | unique %}
            cast(coalesce(sum(case when age < {{ days }} then {{ measure.sql }} end), 0) as double)
                as {{ churnhouse.identifier(measure.name ~ '_' ~ days ~ 'd') }},
        {% endfor %}
    {% endfor %}
    {% if run.has_amounts %}
        cast(min_by(amount, days_ago) as double) as last_day_amount,
        cast(max(amount) as double) as largest_day_amount,
        cast(sum(amount) as double) as amount_ever,
    {% endif %}
    {% if run.horizon <= 365 %}
        -- The coming horizon, one year earlier.
        case
            when max(days_ago) >= 365
                then count(case when is_active and days_ago between {{ 365 - run.horizon }} and 364 then 1 end)
        end as active_days_a_year_ago,
    {% endif %}
    count(active_age) as active_days_ever,
    cast(sum(quantity) as double) as events_ever
from history
group by customer_id, snapshot_day
