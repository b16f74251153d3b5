-- One row per member of a campaign or of a sent list, with their outcome by the label rule on the
-- day that they were assigned. Each list is also part of one campaign that pools them all.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set sent = churnhouse.own('churn_int_sent_contacts') %}

with members as (
    select
        campaigns.campaign_id,
        'input' as source,
        campaigns.customer_id,
        campaigns.assigned_day as snapshot_day,
        campaigns.arm,
        campaigns.cost,
        cast({{ churnhouse.horizon_value('eve', run) }} as double) * {{ churnhouse.setting('saved_horizons') }} as value
    from {{ churnhouse.own('churn_int_campaigns') }} as campaigns
    left join {{ churnhouse.own('churn_int_snapshots') }} as eve
        on campaigns.customer_id = eve.customer_id and campaigns.assigned_day - 1 = eve.snapshot_day
    {% for source, day in [('list', 'list_day'), ('lists', none)] %}
        union all
        select
            {{ churnhouse.list_campaign(day) }} as campaign_id,
            '{{ source }}' as source,
            customer_id,
            snapshot_day,
            arm,
            case when arm != 'control' then cost end as cost,
            value
        from {{ sent }}
        -- A lifetimes table has no dates to judge an outcome by.
        where customer_id is not null and list_day <= {{ run.as_of }} and {{ run.has_lifetimes == 0 }}
    {% endfor %}
),

days as (
    select distinct
        customer_id,
        snapshot_day
    from members
),

outcomes as ({{ churnhouse.labelled('days', run) }})

select
    members.*,
    outcomes.churned,
    outcomes.churned is null
    and {{ 'true' if run.has_labels else 'members.snapshot_day > ' ~ (run.as_of - run.label_days) }} as is_immature
from members
left join outcomes on members.customer_id = outcomes.customer_id and members.snapshot_day = outcomes.snapshot_day
