-- One row per arm that differed from its control group on the eve of the campaign, by more than
-- chance allows. Sent lists need no check: their holdout is drawn by lot here.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set traits = {'the day of assignment': 'members.snapshot_day', 'tenure': 'ln(1 + coalesce(eve.tenure_days, 0))',
    'value': 'ln(1 + coalesce(members.value, 0))'} %}
{% if run.has_events %}
    {% do traits.update({'silence': 'ln(1 + coalesce(eve.days_silent, 0))',
        'recent activity': 'ln(1 + coalesce(eve.active_days_' ~ run.horizon ~ 'd, 0))'}) %}
{% endif %}
{% if run.has_subscriptions %}
    {% for name, flag in [
        ('notices', 'has_given_notice'), ('automatic renewal', 'auto_renew'), ('renewals due', 'is_renewal_due')
    ] %}
        {% do traits.update({name: 'case when eve.' ~ flag ~ ' then 1 else 0 end'}) %}
    {% endfor %}
{% endif %}

with traits as (
    {% for name, expression in traits.items() %}
        select
            members.campaign_id,
            members.arm,
            '{{ name }}' as trait,
            cast({{ expression }} as double) as x
        from {{ churnhouse.own('churn_int_campaign_members') }} as members
        left join {{ churnhouse.own('churn_int_snapshots') }} as eve
            on members.customer_id = eve.customer_id and members.snapshot_day - 1 = eve.snapshot_day
        where members.source = 'input' and members.churned is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

differences as ({{ churnhouse.group_differences('traits', ['campaign_id', 'trait']) }})

-- At 3.5 standard errors, fewer than one fair campaign in 200 is flagged on any of the traits.
select
    campaign_id,
    arm,
    {{ churnhouse.in_words('trait') }} as differences
from differences
where abs(standard_errors) > 3.5 and abs(standard_deviations) > 0.1
group by campaign_id, arm
