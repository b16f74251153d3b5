{{ churnhouse.public_table() }}

select
    customer_id,
    cast(spell_number as integer) as spell_number,
    {{ churnhouse.date_of('start_day') }} as started_on,
    {{ churnhouse.date_of('end_day') }} as ended_on,
    status,
    end_reason
from {{ churnhouse.own('churn_int_spells') }}
