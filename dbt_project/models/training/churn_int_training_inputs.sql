-- The same with each example's sequence: the very input that scoring would give it.
{{ churnhouse.internal('view') }}

select
    {{ churnhouse.all_but('examples', 'inputs') }},
    {{ churnhouse.whole_row('whole') }} as inputs
from {{ churnhouse.own('churn_int_training_rows') }} as examples
inner join {{ churnhouse.own('churn_int_model_inputs') }} as whole
    on examples.customer_id = whole.customer_id and examples.snapshot_day = whole.snapshot_day
