-- One row per sign that an input has collapsed since the last published run.
{{ churnhouse.internal() }}
{% set span = churnhouse.own('churn_int_span') %}
{% set previous = churnhouse.previous_run() %}
{% set given = run_query('select * from ' ~ span)[0] if previous %}
{% set then = previous.values() | map(attribute='as_of') | first or 0 %}

-- The days that the last run saw, as they are now.
with sizes as (
    select
        input,
        {{ churnhouse.sizes_up_to(then) }}
    from {{ churnhouse.own('churn_int_input_sizes') }}
    group by input
),

-- Only days with events count: a closure is silent, and is dealt with as an outage.
levels as (
    select
        volume.calendar_day,
        span.as_of,
        max(volume.customers) over (order by volume.calendar_day rows 2 preceding) as level
    from {{ churnhouse.own('churn_int_daily_volume') }} as volume
    inner join {{ span }} as span on volume.calendar_day <= span.as_of and span.has_events
),

compared as (
    select
        max_by(level, calendar_day) as lately,
        max_by(level, case when calendar_day <= {{ then }} then calendar_day end) as last_run,
        percentile_disc(0.1) within group (
            order by case when calendar_day between {{ then - 56 }} and {{ then }} then level end
        ) as usual_low,
        min(case when calendar_day between as_of - 379 and as_of - 351 then level end)
        / avg(case when calendar_day between as_of - 435 and as_of - 380 then level end) as last_years_dip
    from levels
)

select
    'events' as input,
    'its last three days have at most ' || lately || ' customers each, where quiet days had '
    || cast(usual_low as bigint) as evidence
from compared
where
    usual_low >= 20 and lately < 0.2 * usual_low and last_run >= 0.2 * usual_low
    and coalesce(last_years_dip > 0.3, true)

{#- Any other input may be dropped on purpose, but without this one the lists would hold those who opted out. #}
{% if previous.get('do_not_contact', {}).row_count %}
    union all
    select
        input,
        'it named {{ previous.do_not_contact.row_count }} customer(s), and is now empty or not given' as evidence
    from sizes
    where input = 'do_not_contact' and row_count = 0
{% endif %}

{% for input, earlier in previous.items() if given['has_' ~ input] %}
    {% for column, share, days in [('row_count', 0.75, 'up to'), ('recent_rows', 0.5, 'in the two weeks up to')]
        if earlier[column] >= 50 %}
        union all
        select
            '{{ input }}' as input,
            'it had {{ earlier[column] }} rows {{ days }} {{ churnhouse.day_as_text(then) }}, and now has '
            || coalesce(sum({{ column }}), 0) as evidence
        from sizes
        where input = '{{ input }}'
        having coalesce(sum({{ column }}), 0) < {{ share }} * {{ earlier[column] }}
    {% endfor %}
{% endfor %}
