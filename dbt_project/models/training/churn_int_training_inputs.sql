-- One row per example: its label and weight, and the same input that scoring would give it.
{{ churnhouse.internal('view') }}

select
    examples.*,
    {{ churnhouse.whole_row('inputs') }} as inputs
from {{ churnhouse.own('churn_int_examples') }} as examples
inner join {{ churnhouse.own('churn_int_model_inputs') }} as inputs
    on examples.customer_id = inputs.customer_id and examples.snapshot_day = inputs.snapshot_day
