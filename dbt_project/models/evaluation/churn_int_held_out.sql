-- One row per current model and prediction that it made for an outcome it had not learned from.
{{ churnhouse.internal() }}

select * from ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'held_out') }}) as backtests

union all

-- The user's own test rows make fold 0.
select
    predictions.model_name,
    predictions.model_id,
    'test' as split,
    0 as fold,
    predictions.churn_probability as probability,
    predictions.customer_id,
    scores.snapshot_day,
    given.churned,
    1 as weight,
    scores.value,
    scores.is_recently_active,
    scores.is_new
from {{ churnhouse.own('churn_predictions') }} as predictions
inner join {{ churnhouse.own('churn_int_champion_scores') }} as scores
    on predictions.customer_id = scores.customer_id and predictions.as_of_date = scores.as_of_date
inner join {{ churnhouse.own('churn_int_given_labels') }} as given
    on scores.customer_id = given.customer_id and scores.snapshot_day = given.label_day
where given.churned is not null
