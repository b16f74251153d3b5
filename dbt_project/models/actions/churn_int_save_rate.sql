-- One row: the share of would-be leavers that a contact keeps. It is measured once fair campaigns
-- pin it down to ±0.1, whatever their verdict: taking only the successes would overstate it.
-- The sent lists speak for themselves if they can, and otherwise all campaigns are pooled.
{{ churnhouse.internal('view') }}

with campaigns as (
    select
        source,
        cast(sum(customers) as double) as n1,
        sum(churned) as d1,
        cast(max(control_customers) as double) as n0,
        max(control_churned) as d0
    from {{ churnhouse.own('churn_int_campaign_arms') }}
    where source != 'list' and differences is null and customers > 0 and control_customers > 0
    group by campaign_id, source
),

-- Mantel and Haenszel's risk ratio, with Greenland and Robins's variance of its logarithm.
pooled as (
    select
        pools.preference,
        sum(campaigns.d0) as control_leavers,
        sum(campaigns.d1 * campaigns.n0 / (campaigns.n1 + campaigns.n0)) as treated,
        sum(campaigns.d0 * campaigns.n1 / (campaigns.n1 + campaigns.n0)) as untreated,
        sum(
            (
                campaigns.n1 * campaigns.n0 * (campaigns.d1 + campaigns.d0)
                - campaigns.d1 * campaigns.d0 * (campaigns.n1 + campaigns.n0)
            ) / power(campaigns.n1 + campaigns.n0, 2)
        ) as spread
    from campaigns
    inner join (values (1), (2)) as pools (preference) on pools.preference = 2 or campaigns.source = 'lists'
    group by pools.preference
),

measured as (
    select min_by(round(1 - treated / untreated, 8), preference) as save_rate
    from pooled
    where control_leavers >= 20 and spread * treated <= power(0.1, 2) * power(untreated, 3)
)

-- A rate of nothing would empty every list, and so could never be measured again.
select
    greatest(coalesce(save_rate, {{ churnhouse.setting('save_rate') }}), 0.001) as save_rate,
    case when save_rate is null then 'assumed' else 'measured' end as save_rate_source
from measured
