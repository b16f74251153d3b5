-- One row per distinct row of the subscriptions input, with its problem if it is set aside.
{{ churnhouse.internal() }}

with typed as ({{ churnhouse.identified_input('subscriptions') }}),

counted as (
    select
        {{ churnhouse.all_but('typed', 'given_id') }},
        count(*) as row_count
    from typed
    group by all
)

select
    *,
    case
        when customer_id is null then 'missing_id'
        when started_at is null then 'missing_date'
        -- Taking it as empty would turn a leaver into a paying customer.
        when instr(unreadable, 'ended_at: ') = 1 then 'unreadable_end'
        when {{ churnhouse.real_day('started_at') }} is null then 'stray_date'
        when {{ churnhouse.real_day('ended_at') }} < started_at then 'end_before_start'
    end as problem
from counted
