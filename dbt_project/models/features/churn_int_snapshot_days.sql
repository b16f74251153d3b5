-- One row per customer and day that needs features: the anchors, and the earlier steps that
-- sequence models learn from.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}

with wanted as (
    select
        customer_id,
        snapshot_day
    from {{ churnhouse.own('churn_int_anchors') }}
    union distinct
    select
        customer_id,
        snapshot_day
    from {{ churnhouse.own('churn_int_example_steps') }}
)

select
    wanted.customer_id,
    wanted.snapshot_day,
    coalesce(calendar.tracked_day, wanted.snapshot_day) as tracked_day
from wanted
left join {{ churnhouse.own('churn_int_calendar') }} as calendar
    on wanted.snapshot_day = calendar.calendar_day
