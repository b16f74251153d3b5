-- The model inputs of a repeatable sample of the scored customers: enough to say what is typical.
{{ churnhouse.internal() }}

with drawn as (
    select *
    from {{ churnhouse.own('churn_int_scored') }}
    order by {{ churnhouse.stable_hash('customer_id') }}, customer_id, snapshot_day
    limit 4000
)

select inputs.*
from {{ churnhouse.own('churn_int_model_inputs') }} as inputs
inner join drawn on inputs.customer_id = drawn.customer_id and inputs.snapshot_day = drawn.snapshot_day
