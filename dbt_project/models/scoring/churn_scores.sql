{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set kept = '(1 / power(1 + ' ~ churnhouse.setting('discount_rate') ~ ', (from_time + to_time) / 2 / 365.25))' %}

-- The curve is taken as straight between its points.
with lives as (
    select
        customer_id,
        round(min(case
            when to_survival <= 0.5 and from_survival > 0.5
                then from_time + (to_time - from_time) * (from_survival - 0.5) / (from_survival - to_survival)
        end), 6) as median_remaining,
        round(sum((to_time - from_time) * (from_survival + to_survival) / 2), 6) as expected_remaining,
        sum((to_time - from_time) * (from_survival + to_survival) / 2 * {{ kept }}) as discounted_days
    from {{ churnhouse.own('churn_int_curve_pieces') }}
    group by customer_id
)

select
    scores.customer_id,
    scores.as_of_date,
    {{ run.horizon }} as horizon_days,
    scores.churn_probability,
    cast(row_number() over (
        order by scores.churn_probability desc, scores.customer_id asc, scores.as_of_date asc
    ) as integer) as risk_rank,
    scores.days_inactive,
    scores.churn_probability * scores.value as value_at_risk,
    lives.median_remaining,
    lives.expected_remaining,
    round(lives.discounted_days * scores.value / {{ run.horizon }}, 4) as expected_value,
    scores.model_name,
    scores.model_id
from {{ churnhouse.own('churn_int_champion_scores') }} as scores
left join lives on scores.customer_id = lives.customer_id
