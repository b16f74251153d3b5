-- One row per campaign and treatment, beside its control group. The counts are of members whose
-- outcome is known. A campaign with only a control group keeps a row for it.
{{ churnhouse.internal() }}

with arms as (
    select
        campaign_id,
        source,
        arm,
        min(snapshot_day) as assigned_day,
        count(*) as members,
        count(churned) as customers,
        count(case when churned then 1 end) as churned,
        count(case when is_immature then 1 end) as immature,
        round(avg(case when churned is not null then coalesce(cost, 0) end), 8) as mean_cost,
        round(sum(case when churned then value end), 6) as leavers_value,
        round(avg(value), 8) as mean_value
    from {{ churnhouse.own('churn_int_campaign_members') }}
    group by campaign_id, source, arm
)

select
    own.campaign_id,
    own.source,
    own.arm,
    least(own.assigned_day, other.assigned_day) as assigned_day,
    own.customers,
    own.churned,
    other.members is not null as has_control,
    coalesce(other.customers, 0) as control_customers,
    coalesce(other.churned, 0) as control_churned,
    own.immature + coalesce(other.immature, 0) as immature,
    own.members - own.customers - own.immature
    + coalesce(other.members - other.customers - other.immature, 0) as not_at_risk,
    own.customers * (own.mean_cost - other.mean_cost) as cost,
    -- Those who were saved would have left, so they are worth what leavers are.
    coalesce(
        coalesce(own.leavers_value + other.leavers_value, own.leavers_value, other.leavers_value)
        / nullif(own.churned + other.churned, 0),
        own.mean_value
    ) as saved_value,
    balance.differences
from arms as own
left join arms as other
    on
        own.campaign_id = other.campaign_id and own.source = other.source
        and other.arm = 'control' and own.arm != 'control'
left join {{ churnhouse.own('churn_int_campaign_balance') }} as balance
    on own.campaign_id = balance.campaign_id and own.arm = balance.arm
qualify own.arm != 'control' or count(*) over (partition by own.campaign_id, own.source) = 1
