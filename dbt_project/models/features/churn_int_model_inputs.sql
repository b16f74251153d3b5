-- One row per anchor: all that a model reads, in training and in scoring alike.
{{ churnhouse.internal() }}

select
    snapshots.*,
    sequences.activity,
    sequences.lapsed_steps
from {{ churnhouse.own('churn_int_snapshots') }} as snapshots
inner join {{ churnhouse.own('churn_int_sequences') }} as sequences
    on snapshots.customer_id = sequences.customer_id and snapshots.snapshot_day = sequences.snapshot_day
