-- One row per event whose event_id is on several rows. The earliest usable copy counts, so that a
-- later one never changes the past.
{{ churnhouse.internal() }}

with typed as {{ churnhouse.each_time() }} ({{ churnhouse.identified_input('events') }}),

-- Numbers are far smaller to count than ids. Two ids that share one are told apart below.
suspects as (
    select {{ churnhouse.quick_hash(['event_id']) }} as id_hash
    from typed
    where event_id is not null
    group by 1
    having count(*) > 1
)

select
    typed.*,
    row_number() over (
        partition by typed.event_id
        order by {{ churnhouse.ascending(['customer_id is null', 'occurred_at', 'customer_id']
            + churnhouse.measure_columns() + ['event_type', 'amount', 'quantity', 'unreadable']) }}
    ) > 1 as is_repeat
from typed
semi join suspects on {{ churnhouse.quick_hash(['typed.event_id']) }} = suspects.id_hash
where typed.event_id is not null
