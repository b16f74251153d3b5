{{ churnhouse.public_table() }}
{% set arms = churnhouse.own('churn_int_campaign_arms') %}
{% set by = ['campaign_id', 'arm'] %}

-- Leavers are taken to have been at risk for half of the horizon.
with compared as (
    select
        *,
        customers - churned / 2 as exposure,
        control_churned as other_churned,
        control_customers - control_churned / 2 as other_exposure
    from {{ arms }}
    where customers > 0 and control_customers > 0
),

effects as ({{ churnhouse.risk_difference('compared', by) }}),

ratios as ({{ churnhouse.ratio_posterior('compared', by, churnhouse.setting('prior_sd')) }})

select
    arms.campaign_id,
    arms.arm,
    {{ churnhouse.date_of('arms.assigned_day') }} as assigned_on,
    arms.customers,
    arms.control_customers,
    arms.immature,
    arms.not_at_risk,
    arms.churned / nullif(arms.customers, 0) as churn_rate,
    arms.control_churned / nullif(arms.control_customers, 0) as control_churn_rate,
    effects.effect,
    effects.effect_low,
    effects.effect_high,
    effects.smallest_visible_effect,
    -effects.effect * arms.customers as customers_saved,
    -effects.effect * arms.control_customers / nullif(arms.control_churned, 0) as save_rate,
    -effects.effect * arms.customers * arms.saved_value - arms.cost as net_value,
    ratios.rate_ratio,
    ratios.rate_ratio_low,
    ratios.rate_ratio_high,
    ratios.probability_lower as probability_of_benefit,
    case
        when arms.arm = 'control' then 'no treated group'
        when not arms.has_control then 'no control group'
        when effects.effect is null and arms.immature = 0 then 'nobody was at risk'
        when effects.effect is null then 'too early'
        when arms.differences is not null then 'groups differ before the campaign'
        when effects.effect_high < 0 then 'reduced churn'
        when effects.effect_low > 0 then 'increased churn'
        when arms.immature > arms.customers + arms.control_customers then 'too early'
        else 'no clear effect'
    end as verdict,
    arms.differences
from {{ arms }} as arms
left join effects on arms.campaign_id = effects.campaign_id and arms.arm = effects.arm
left join ratios on arms.campaign_id = ratios.campaign_id and arms.arm = ratios.arm
