-- One row per labelled earlier step of an example, with its features.
{{ churnhouse.internal('view') }}

select
    steps.example_number,
    steps.steps_ago,
    steps.churned,
    {{ churnhouse.whole_row('snapshots') }} as inputs
from {{ churnhouse.own('churn_int_example_steps') }} as steps
inner join {{ churnhouse.own('churn_int_snapshots') }} as snapshots
    on steps.customer_id = snapshots.customer_id and steps.snapshot_day = snapshots.snapshot_day
