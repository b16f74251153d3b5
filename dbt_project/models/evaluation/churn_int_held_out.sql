-- One row per current model and prediction that it made for an outcome it had not learned from.
{{ churnhouse.internal() }}

with backtests as (
    select
        fits.model_id,
        fits.model_name,
        {{ churnhouse.each_element('fits.held_out') }} as prediction
    from {{ churnhouse.own('churn_int_fits') }} as fits
    inner join {{ churnhouse.own('churn_int_current_fits') }} as current_fits
        on fits.model_id = current_fits.model_id
)

select
    backtests.model_id,
    backtests.model_name,
    backtests.prediction.split,
    backtests.prediction.fold,
    backtests.prediction.customer_id,
    backtests.prediction.snapshot_day,
    backtests.prediction.probability,
    backtests.prediction.churned,
    backtests.prediction.weight
from backtests

union all

-- The user's own test rows make fold 0.
select
    predictions.model_id,
    predictions.model_name,
    'test' as split,
    0 as fold,
    predictions.customer_id,
    given.label_day as snapshot_day,
    predictions.churn_probability as probability,
    given.churned,
    1 as weight
from {{ churnhouse.own('churn_predictions') }} as predictions
inner join {{ churnhouse.own('churn_int_given_labels') }} as given
    on
        predictions.customer_id = given.customer_id
        and {{ churnhouse.day_of('predictions.as_of_date') }} = given.label_day
where given.churned is not null
