-- One row per day of the event log, with a checksum that moves if any of its rows is added,
-- changed or removed. It is taken after aliases, time zone and repeats, so they move it too.
{{ churnhouse.internal() }}
{% set columns = ['customer_id', 'event_type', 'quantity', 'amount', 'unreadable',
    'case when is_repeat then event_id end'] + churnhouse.measure_columns() %}

select
    day_key,
    count(*) as row_count,
    count(customer_id) as identified_rows,
    count(unreadable) as unreadable_rows,
    {{ churnhouse.quick_hash([churnhouse.checksum(columns), churnhouse.text(columns ~ churnhouse.package_version())]) }}
        as checksum
from {{ churnhouse.own('churn_int_event_rows') }}
group by day_key
