-- One row per customer and day that a model reads a whole input for, to score or to learn.
{{ churnhouse.internal('view') }}

select
    customer_id,
    snapshot_day
from {{ churnhouse.own('churn_int_scored') }}
union distinct
select
    customer_id,
    snapshot_day
from {{ churnhouse.own('churn_int_examples') }}
