{{ churnhouse.public_table() }}

select
    {{ churnhouse.date_of('list_day') }} as as_of_date,
    customer_id,
    contact_rank,
    arm,
    expected_gain,
    churn_probability,
    value,
    save_rate,
    save_rate_source,
    cost,
    reason,
    {{ churnhouse.list_campaign('list_day') }} as campaign_id,
    {{ churnhouse.date_of('sent_day') }} as sent_on
from {{ churnhouse.own('churn_int_contact_history') }}
where contact_rank > 0
