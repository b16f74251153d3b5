-- One row per customer, day and event type. Rows that are set aside stay here, under their
-- problem, for churn_data_quality to count. A run adds up only the days that have changed.
{{ config(
    materialized='incremental', schema='churn_internal',
    unique_key='day_key', incremental_strategy='delete+insert', on_schema_change='sync_all_columns'
) }}
{% set days = churnhouse.own('churn_int_event_days') %}
{% set given = churnhouse.input_columns('events') | list %}
{% if execute and run_query('select 1 from ' ~ days ~ ' where unreadable_rows > 0') %}
    {% do given.append('unreadable') %}
{% endif %}
{% set measures = churnhouse.measure_columns() %}

with
{% if is_incremental() %}
    stored as (
        select
            day_key,
            max(checksum) as checksum,
            sum(row_count) as row_count
        from {{ this }}
        group by day_key
    ),
{% endif %}

changed as (
    {% if is_incremental() %}
        select
            coalesce(today.day_key, stored.day_key) as day_key,
            today.checksum
        from {{ days }} as today
        full join stored on today.day_key = stored.day_key
        where today.checksum is distinct from stored.checksum or today.row_count != stored.row_count
    {% else %}
        select * from {{ days }}
    {% endif %}
),

-- An aggregate takes memory for each group, so it is left out where there is nothing to add up.
totals as (
    select
        events.customer_id,
        events.day_key,
        coalesce(events.event_type, 'event') as event_type,
        events.is_repeat,
        {% for measure in measures %}
            sum(events.{{ measure }}) as {{ measure }},
        {% endfor %}
        {% for name, column, total, otherwise in [
            ('quantity', 'quantity', 'sum(coalesce(abs(events.quantity), 1))', 'count(*)'),
            ('negative_rows', 'quantity', 'count(case when events.quantity < 0 then 1 end)', '0'),
            ('amount', 'amount', 'sum(events.amount)', 'null'),
            ('repeated_id', 'event_id', 'min(case when events.is_repeat then events.event_id end)', 'null'),
            ('unreadable_rows', 'unreadable', 'count(events.unreadable)', '0'),
            ('unreadable', 'unreadable', 'min(events.unreadable)', 'null'),
        ] %}
            {{ total if column in given else otherwise }} as {{ name }},
        {% endfor %}
        count(*) as row_count
    from {{ churnhouse.own('churn_int_event_rows') }} as events
    {% if is_incremental() %}semi join changed on events.day_key = changed.day_key{% endif %}
    group by events.customer_id, events.day_key, coalesce(events.event_type, 'event'), events.is_repeat
)

-- A day that has gone from the log keeps one row that counts for nothing, to replace its others.
select
    changed.day_key,
    changed.checksum,
    totals.customer_id,
    nullif(changed.day_key, {{ churnhouse.no_day() }}) as event_day,
    totals.event_type,
    {% for measure in measures %}
        totals.{{ measure }},
    {% endfor %}
    cast(totals.quantity as decimal(18, 4)) as quantity,
    cast(totals.amount as decimal(18, 4)) as amount,
    coalesce(totals.row_count, 0) as row_count,
    cast(totals.negative_rows as bigint) as negative_rows,
    cast(totals.unreadable_rows as bigint) as unreadable_rows,
    cast(totals.unreadable as string) as unreadable,
    cast(totals.repeated_id as string) as repeated_id,
    case
        when totals.customer_id is null then 'missing_id'
        when changed.day_key = {{ churnhouse.no_day() }} then 'missing_date'
        when totals.is_repeat then 'repeated_row'
    end as problem
from totals
{{ 'right' if is_incremental() else 'inner' }} join changed on totals.day_key = changed.day_key
