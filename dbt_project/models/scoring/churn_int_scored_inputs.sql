-- One row per customer and day to score, with all that a model reads.
{{ churnhouse.internal('view') }}

select inputs.*
from {{ churnhouse.own('churn_int_model_inputs') }} as inputs
inner join {{ churnhouse.own('churn_int_scored') }} as scored
    on inputs.customer_id = scored.customer_id and inputs.snapshot_day = scored.snapshot_day
