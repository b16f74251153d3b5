{#- ROC AUC, PR AUC (average precision), log loss and Brier score, with 95% intervals, for each
    group of `by`. `relation` has customer_id, probability, churned and weight.

    Each metric is a weighted mean of one score a row. Its variance adds up each customer's
    influence on it, because a customer's rows on nearby days are far from independent. -#}
{% macro classification_metrics(relation, by) %}
{% set keys = by | join(', ') %}
with weighted as (
    select
        *,
        case when churned then weight else 0 end as leaver,
        case when churned then 0 else weight end as stayer
    from {{ relation }}
),

placed as (
    select
        *,
        sum(leaver) over everyone as leavers,
        sum(stayer) over everyone as stayers,
        sum(leaver) over riskier as leavers_above,
        sum(stayer) over riskier as stayers_above,
        sum(leaver) over tied as leavers_tied,
        sum(stayer) over tied as stayers_tied
    from weighted
    window
        everyone as (partition by {{ keys }}),
        riskier as (partition by {{ keys }} order by probability desc),
        tied as (partition by {{ keys }}, probability)
),

{% set scores = {
    'roc_auc': ('case when churned then 1 - (stayers_above - stayers_tied / 2) / stayers'
        ~ ' else (leavers_above - leavers_tied / 2) / leavers end',
        'leaver / leavers + stayer / stayers', 2),
    'pr_auc': ('leavers_above / (leavers_above + stayers_above)', 'leaver / leavers', 1),
    'log_loss': ('-ln(greatest(case when churned then probability else 1 - probability end, 1e-15))',
        'weight / (leavers + stayers)', 1),
    'brier': ('power(probability - cast(churned as integer), 2)', 'weight / (leavers + stayers)', 1),
} %}
customers as (
    select
        {{ keys }},
        {% for metric, (score, share, _) in scores.items() -%}
        sum(({{ share }}) * {{ score }}) as {{ metric }}_sum,
        sum({{ share }}) as {{ metric }}_share,
        {% endfor -%}
        bool_or(churned) as is_leaver
    from placed
    where leavers > 0 and stayers > 0
    group by {{ keys }}, customer_id
),

estimates as (
    {% for metric, (_, _, total_share) in scores.items() -%}
    {% set value = '(sum(' ~ metric ~ '_sum) / ' ~ total_share ~ ')' -%}
    select
        {{ keys }},
        '{{ metric }}' as metric,
        {{ value }} as value,
        {% if metric == 'pr_auc' -%}
        {#- Precision moves with the ranks too, so its interval is a binomial one over leavers. #}
        {{ value }} * (1 - {{ value }}) / count(case when is_leaver then 1 end) as variance,
        {%- else -%}
        sum(power({{ metric }}_sum, 2)) - 2 * {{ value }} * sum({{ metric }}_sum * {{ metric }}_share)
        + power({{ value }}, 2) * sum(power({{ metric }}_share, 2)) as variance,
        {%- endif %}
        count(*) as customers
    from customers
    group by {{ keys }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    {{ keys }},
    metric,
    round(value, 12) as value,
    round(greatest(value - {{ churnhouse.z95() }} * sqrt(greatest(variance, 0)), 0), 12) as value_low,
    round(least(
        value + {{ churnhouse.z95() }} * sqrt(greatest(variance, 0)),
        case when metric != 'log_loss' then 1 end
    ), 12) as value_high,
    customers
from estimates
{% endmacro %}
