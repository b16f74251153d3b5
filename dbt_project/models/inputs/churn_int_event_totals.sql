-- One row per customer, day and event type. Rows that are set aside stay here, under their
-- problem, for churn_data_quality to count. A run adds up only the days that have changed.
{{ churnhouse.by_changed_days() }}
{% set days = churnhouse.own('churn_int_event_days') %}
{% set changed = churnhouse.changed_days('select * from ' ~ days) if is_incremental() else [] %}
{% set given = churnhouse.input_columns('events') %}
{% set measures = churnhouse.measure_columns() %}
{% set has_unreadable = execute and run_query('select 1 from ' ~ days ~ ' where unreadable_rows > 0') %}

with totals as (
    {% for part in churnhouse.passes(days, changed if is_incremental() else none) %}
        select
            customer_id,
            day_key,
            coalesce(event_type, 'event') as event_type,
            is_repeat,
            {{ 'unreadable' if has_unreadable else 'cast(null as string)' }} as unreadable,
            {% for measure in measures %}
                sum({{ measure }}) as {{ measure }},
            {% endfor %}
            -- An aggregate takes memory for each group, so it is left out where there is nothing to add up.
            {% for name, column, total, otherwise in [
                ('quantity', 'quantity', 'sum(coalesce(abs(quantity), 1))', 'count(*)'),
                ('negative_rows', 'quantity', 'count(case when quantity < 0 then 1 end)', '0'),
                ('amount', 'amount', 'sum(amount)', 'null'),
                ('repeated_id', 'event_id', 'min(case when is_repeat then event_id end)', 'null'),
            ] %}
                {{ total if column in given else otherwise }} as {{ name }},
            {% endfor %}
            count(*) as row_count
        from {{ churnhouse.own('churn_int_event_rows') }}
        where
            day_key between {{ part[0] or 0 }} and {{ part[-1] or 0 }}
            {% if is_incremental() %}and day_key in ({{ part | join(', ') or 'null' }}){% endif %}
        group by 1, 2, 3, 4, 5
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

checked as (
    select
        totals.*,
        days.checksum
    from totals
    inner join {{ days }} as days on totals.day_key = days.day_key
    {% if changed %}
        union all
        select
            null as customer_id,
            day_key,
            {{ 'null, ' * (7 + measures | length) }}
            0 as row_count,
            null as checksum
        from ({{ churnhouse.gone_days(changed, days) }}) as gone
    {% endif %}
)

select
    day_key,
    checksum,
    customer_id,
    nullif(day_key, {{ churnhouse.no_day() }}) as event_day,
    event_type,
    {% for measure in measures %}
        {{ measure }},
    {% endfor %}
    cast(quantity as decimal(18, 4)) as quantity,
    cast(amount as decimal(18, 4)) as amount,
    row_count,
    cast(negative_rows as bigint) as negative_rows,
    unreadable,
    cast(repeated_id as string) as repeated_id,
    case
        when customer_id is null then 'missing_id'
        when day_key = {{ churnhouse.no_day() }} then 'missing_date'
        when is_repeat then 'repeated_row'
    end as problem
from checked
