-- One row per member of a campaign in the input, up to as_of.
{{ churnhouse.internal('view') }}

select
    campaign_id,
    customer_id,
    assigned_day,
    arm,
    cast(cost as double) as cost
from {{ churnhouse.own('churn_int_campaign_rows') }}
where problem is null and assigned_day <= {{ churnhouse.timeline().as_of }}
