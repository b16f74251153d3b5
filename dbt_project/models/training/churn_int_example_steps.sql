-- One row per example and earlier step that has a usable label. All other steps are masked.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}

with numbered as (
    select
        *,
        {{ churnhouse.each_integer(1, run.snapshots - 1) }} as steps_ago
    from {{ churnhouse.own('churn_int_examples') }}
),

steps as (
    select
        example_number,
        steps_ago,
        customer_id,
        snapshot_day - steps_ago * {{ run.horizon }} as snapshot_day
    from numbered
    where {{ churnhouse.has_sequence_model(run) }}
),

step_days as (
    select distinct
        customer_id,
        snapshot_day
    from steps
),

labels as ({{ churnhouse.labelled('step_days', run) }})

select
    steps.example_number,
    steps.steps_ago,
    steps.customer_id,
    steps.snapshot_day,
    labels.churned
from steps
inner join labels on steps.customer_id = labels.customer_id and steps.snapshot_day = labels.snapshot_day
-- A label that the user holds out must not come in through another row's earlier step.
anti join {{ churnhouse.own('churn_int_given_labels') }} as given
    on
        steps.customer_id = given.customer_id and steps.snapshot_day = given.label_day
        and given.split in ('validation', 'test')
