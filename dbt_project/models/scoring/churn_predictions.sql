{{ churnhouse.public_table() }}

with scores as ({{ churnhouse.predictions(churnhouse.own('churn_int_assessments'), churnhouse.current_fits()) }})

select
    customer_id,
    {{ churnhouse.date_of('snapshot_day') }} as as_of_date,
    model_name,
    model_id,
    probability as churn_probability
from scores
