{#- Compares an arm with its control group. `relation` has a row per arm: the keys `by`,
    customers, churned, control_customers and control_churned. Neither group may be empty.

    The interval is Newcombe's, from the two Wilson intervals: it holds its level with few leavers. -#}
{% macro risk_difference(relation, by) %}
{% set z = churnhouse.z95() %}
with rates as (
    select
        {{ churnhouse.key_list(by) }}
        {% for own, prefix in [('own', ''), ('other', 'control_')] -%}
        {% set n, d = 'cast(' ~ prefix ~ 'customers as double)', prefix ~ 'churned' -%}
        {{ d }} / {{ n }} as {{ own }},
        {% for side, sign in [('low', '-'), ('high', '+')] -%}
        ({{ d }} + {{ z * z / 2 }} {{ sign }} {{ z }} * sqrt({{ d }} * (1 - {{ d }} / {{ n }}) + {{ z * z / 4 }}))
            / ({{ n }} + {{ z * z }}) as {{ own }}_{{ side }},
        {% endfor %}{% endfor -%}
        (churned + control_churned + 1) / (customers + control_customers + 2) as pooled,
        1 / customers + 1 / control_customers as scarcity
    from {{ relation }}
)

select
    {{ churnhouse.key_list(by) }}
    own - other as effect,
    own - other - sqrt(power(own - own_low, 2) + power(other_high - other, 2)) as effect_low,
    own - other + sqrt(power(own_high - own, 2) + power(other - other_low, 2)) as effect_high,
    -- What four campaigns in five of this size would detect.
    least(({{ z }} + 0.8416212335729143) * sqrt(pooled * (1 - pooled) * scarcity), 1) as smallest_visible_effect
from rates
{% endmacro %}


{#- How far each arm's mean of x lies from that of the arm 'control'. `relation` has the keys `by`,
    arm and x. -#}
{% macro group_differences(relation, by) %}
with arms as (
    select {{ churnhouse.key_list(by) }} arm, count(*) as n, avg(x) as mean, var_pop(x) as variance
    from {{ relation }}
    group by {{ churnhouse.key_list(by) }} arm
),

pairs as (
    select
        {{ churnhouse.key_list(by, 'own') }}
        own.arm,
        1 / own.n + 1 / other.n as scarcity,
        own.mean - other.mean as gap,
        own.n / (own.n + other.n) as share,
        own.variance as own_variance,
        other.variance as other_variance
    from arms as own
    inner join arms as other on {{ churnhouse.same_keys(by, 'own', 'other') }} and other.arm = 'control'
    where own.arm != 'control'
)

-- The spread is that of both groups together, which is right if the lot was fair.
select
    {{ churnhouse.key_list(by) }}
    arm,
    gap / sqrt(1e-12 + share * own_variance + (1 - share) * other_variance + share * (1 - share) * gap * gap)
        as standard_deviations,
    standard_deviations / sqrt(scarcity) as standard_errors
from pairs
{% endmacro %}
