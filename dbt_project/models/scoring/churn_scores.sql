{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set times = churnhouse.curve_times(run) %}
{% set halves, areas, discounted = [], [], [] %}
{% for time in times[:-1] %}
    {% set length = times[loop.index] - time %}
    {% set high, low = churnhouse.item_at('survival', loop.index), churnhouse.item_at('survival', loop.index + 1) %}
    {% set years = (time + length / 2) / 365.25 %}
    {% do halves.append(
        'when ' ~ low ~ ' <= 0.5 then ' ~ time ~ ' + ' ~ length ~ ' * (' ~ high ~ ' - 0.5) / (' ~ high ~ ' - ' ~ low ~ ')'
    ) %}
    {% do areas.append(length ~ ' * (' ~ high ~ ' + ' ~ low ~ ') / 2') %}
    {% do discounted.append(areas[-1] ~ ' * %.17e' % (1 + churnhouse.setting('discount_rate')) ** (-years)) %}
{% endfor %}

with lives as (
    select
        customer_id,
        round(case {{ halves | join(' ') }} end, 6) as median_remaining,
        round({{ areas | join(' + ') }}, 6) as expected_remaining,
        {{ discounted | join(' + ') }} as discounted_days
    from {{ churnhouse.own('churn_int_curves') }}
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
