-- The events, added up by customer, day and type. Rows that are set aside stay here, under their
-- problem, for churn_data_quality to count. A run adds up only the days that have changed.
{{ churnhouse.by_changed_days() }}
{% set days = churnhouse.own('churn_int_event_days') %}
{% set rows = churnhouse.own('churn_int_event_rows') %}
{% set changed = churnhouse.changed_days('select * from ' ~ days) if is_incremental() else [] %}
{% set given = churnhouse.input_columns('events') %}
{% set measures = churnhouse.measure_columns() %}
{% set has_unreadable = execute and run_query('select 1 from ' ~ days ~ ' where unreadable_rows > 0') %}
{#- Adding up a whole log takes three times as long as copying it. Where it would save few rows, to
    judge by the busiest day, they are copied: all that reads this table sums it anyway. #}
{% set is_summed = not execute or is_incremental() or run_query(
    'select avg(n) > 1.5 from (select count(*) as n from ' ~ rows ~ ' where day_key = '
    ~ run_query('select coalesce(max_by(day_key, row_count), 0) from ' ~ days)[0][0]
    ~ ' group by customer_id, event_type) as counted'
)[0][0] %}
{% set sum, min = ('sum', 'min') if is_summed else ('', '') %}

with totals as (
    select
        customer_id,
        day_key,
        coalesce(event_type, 'event') as event_type,
        is_repeat,
        {{ 'unreadable' if has_unreadable else 'cast(null as string)' }} as unreadable,
        {% for measure in measures %}
            {{ sum }}({{ measure }}) as {{ measure }},
        {% endfor %}
        -- An aggregate takes memory for each group, so it is left out where there is nothing to add up.
        {% for name, column, total, otherwise in [
            ('quantity', 'quantity', sum ~ '(coalesce(abs(quantity), 1))', 'count(*)' if is_summed else '1'),
            ('negative_rows', 'quantity', sum ~ '(case when quantity < 0 then 1 else 0 end)', '0'),
            ('amount', 'amount', sum ~ '(amount)', 'null'),
            ('repeated_id', 'event_id', min ~ '(case when is_repeat then event_id end)', 'null'),
        ] %}
            {{ total if column in given else otherwise }} as {{ name }},
        {% endfor %}
        {{ 'count(*)' if is_summed else '1' }} as row_count
    from {{ rows }}
    {% if is_incremental() %}
        where day_key between {{ changed[0] or 0 }} and {{ changed[-1] or 0 }} and day_key in ({{ changed | join(', ') or 'null' }})
    {% endif %}
    {{ 'group by 1, 2, 3, 4, 5' if is_summed }}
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
        cast({{ measure }} as decimal(38, 9)) as {{ measure }},
    {% endfor %}
    cast(quantity as decimal(18, 4)) as quantity,
    cast(amount as decimal(18, 4)) as amount,
    cast(row_count as bigint) as row_count,
    cast(negative_rows as bigint) as negative_rows,
    unreadable,
    cast(repeated_id as string) as repeated_id,
    case
        when customer_id is null then 'missing_id'
        when day_key = {{ churnhouse.no_day() }} then 'missing_date'
        when is_repeat then 'repeated_row'
    end as problem
from checked
