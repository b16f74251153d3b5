-- One row per example: its outcome, what its metrics are sliced by, and its features.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}

select
    examples.*,
    durations.duration,
    durations.has_left,
    cast(durations.entry as double) as entry,
    {{ churnhouse.evaluation_columns('snapshots', run) }},
    {{ churnhouse.whole_row('snapshots') }} as inputs
from {{ churnhouse.own('churn_int_examples') }} as examples
inner join {{ churnhouse.own('churn_int_snapshots') }} as snapshots
    on examples.customer_id = snapshots.customer_id and examples.snapshot_day = snapshots.snapshot_day
left join {{ churnhouse.own('churn_int_durations') }} as durations
    on examples.example_number = durations.example_number
