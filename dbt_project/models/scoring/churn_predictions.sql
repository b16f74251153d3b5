{{ churnhouse.public_table() }}
{% set fits = churnhouse.own('churn_int_current_fits') %}
{% set current = run_query('select model_name, model_id from ' ~ fits ~ ' order by 1') if execute else [] %}

with scores as ({{ churnhouse.predictions(churnhouse.own('churn_int_scored_inputs'), current) }})

select
    customer_id,
    {{ churnhouse.date_of('snapshot_day') }} as as_of_date,
    model_name,
    model_id,
    probability as churn_probability
from scores
