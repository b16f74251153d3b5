{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}

select
    predictions.customer_id,
    predictions.as_of_date,
    {{ run.horizon }} as horizon_days,
    predictions.churn_probability,
    cast(row_number() over (
        order by predictions.churn_probability desc, predictions.customer_id asc, predictions.as_of_date asc
    ) as integer) as risk_rank,
    cast({{ 'snapshots.days_inactive' if run.has_events else 'null' }} as integer) as days_inactive,
    predictions.churn_probability * cast({{ churnhouse.horizon_value('snapshots', run) }} as double) as value_at_risk,
    predictions.model_name,
    predictions.model_id
from {{ churnhouse.own('churn_predictions') }} as predictions
inner join {{ churnhouse.own('churn_models') }} as models
    on predictions.model_id = models.model_id and models.is_champion
inner join {{ churnhouse.own('churn_int_snapshots') }} as snapshots
    on
        predictions.customer_id = snapshots.customer_id
        and {{ churnhouse.day_of('predictions.as_of_date') }} = snapshots.snapshot_day
