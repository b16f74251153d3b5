-- One row per customer and day scored: the champion's probability, and the money at stake.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}

select
    predictions.*,
    snapshots.snapshot_day,
    cast({{ 'snapshots.days_inactive' if run.has_events else 'null' }} as integer) as days_inactive,
    {{ churnhouse.evaluation_columns('snapshots', run) }}
from {{ churnhouse.own('churn_predictions') }} as predictions
inner join {{ churnhouse.own('churn_int_current_fits') }} as fits
    on predictions.model_id = fits.model_id and fits.is_champion
inner join {{ churnhouse.own('churn_int_snapshots') }} as snapshots
    on
        predictions.customer_id = snapshots.customer_id
        and {{ churnhouse.day_of('predictions.as_of_date') }} = snapshots.snapshot_day
