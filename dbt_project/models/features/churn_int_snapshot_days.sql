-- One row per customer and day that needs features: the anchors, the earlier steps that sequence
-- models learn from, and the eve of each campaign.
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
    union distinct
    select
        customer_id,
        assigned_day - 1 as snapshot_day
    from {{ churnhouse.own('churn_int_campaigns') }}
)

select
    wanted.customer_id,
    wanted.snapshot_day,
    coalesce(calendar.tracked_day, wanted.snapshot_day) as tracked_day
from wanted
left join {{ churnhouse.own('churn_int_calendar') }} as calendar
    on wanted.snapshot_day = calendar.calendar_day
