{#- ROC AUC, PR AUC (average precision), log loss, Brier score, and lift and money captured in
    the riskiest tenth, with 95% intervals, for each group of `by`. `relation` has customer_id,
    probability, churned, weight, value, and a threshold for F1 and MCC; the last two may be null.

    Each metric is a weighted mean of one score a row. Its variance adds up each customer's
    influence on it, because a customer's rows on nearby days are far from independent. -#}
{% macro classification_metrics(relation, by, only=none) %}
{% set keys = by | join(', ') %}
with weighted as (
    select
        *,
        case when churned then weight else 0 end as leaver,
        case when churned then 0 else weight end as stayer,
        cast(churned as integer) as y,
        cast(probability >= threshold as integer) as flag
    from {{ relation }}
),

placed as (
    select
        *,
        sum(leaver) over everyone as leavers,
        sum(stayer) over everyone as stayers,
        sum(weight * flag) over everyone / sum(weight) over everyone as flagged,
        sum(leaver * flag) over everyone / sum(weight) over everyone as caught,
        sum(leaver * value) over everyone as money,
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

-- Customers who tie on the edge of the top tenth share its last places.
standardised as (
    select
        *,
        least(greatest(1 - (leavers_above + stayers_above - (leavers + stayers) / 10) / (leavers_tied + stayers_tied), 0), 1) as in_top,
        (y - leavers / (leavers + stayers)) * (leavers + stayers) / sqrt(leavers * stayers) as y_z,
        case
            when flagged between 1e-12 and 1 - 1e-12 then (flag - flagged) / sqrt(flagged * (1 - flagged))
            else 0 * flag
        end as flag_z,
        case
            when flagged between 1e-12 and 1 - 1e-12
                then (caught * (leavers + stayers) - flagged * leavers) / sqrt(flagged * (1 - flagged) * leavers * stayers)
            else 0
        end as correlation
    from placed
    where leavers > 0 and stayers > 0
),

{% set scores = {
    'roc_auc': ('case when churned then 1 - (stayers_above - stayers_tied / 2) / stayers'
        ~ ' else (leavers_above - leavers_tied / 2) / leavers end',
        'leaver / leavers + stayer / stayers', 2),
    'pr_auc': ('leavers_above / (leavers_above + stayers_above)', 'leaver / leavers', 1),
    'log_loss': ('-ln(greatest(case when churned then probability else 1 - probability end, 1e-15))',
        'weight / (leavers + stayers)', 1),
    'brier': ('power(probability - cast(churned as integer), 2)', 'weight / (leavers + stayers)', 1),
    'f1': ('y * flag', 'weight * (y + flag) / (leavers + flagged * (leavers + stayers))', 1),
    'mcc': ('(correlation + y_z * flag_z - correlation * (y_z * y_z + flag_z * flag_z) / 2)',
        'weight / (leavers + stayers)', 1),
    'lift_top_tenth': ('10 * in_top', 'leaver / leavers', 1),
    'money_top_tenth': ('in_top', 'leaver * value / nullif(money, 0)', 1),
} %}
{% for metric in scores | list if only and metric not in only %}{% do scores.pop(metric) %}{% endfor %}
customers as (
    select
        {{ keys }},
        {% for metric, (score, share, _) in scores.items() -%}
        sum(({{ share }}) * {{ score }}) as {{ metric }}_sum,
        sum({{ share }}) as {{ metric }}_share,
        {% endfor -%}
        bool_or(churned) as is_leaver
    from standardised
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
    round(value, 9) as value,
    round(greatest(
        value - {{ churnhouse.z95() }} * sqrt(case when variance > 1e-12 then variance else 0 end),
        case when metric = 'mcc' then -1 else 0 end
    ), 9) as value_low,
    round(least(
        value + {{ churnhouse.z95() }} * sqrt(case when variance > 1e-12 then variance else 0 end),
        case metric when 'log_loss' then null when 'lift_top_tenth' then 10 else 1 end
    ), 9) as value_high,
    customers
from estimates
where value is not null
{% endmacro %}


{#- For each group of `by`, the probability from which flagging customers gives the best F1. -#}
{% macro best_threshold(relation, by) %}
{% set keys = by | join(', ') %}
with cuts as (
    select
        {{ keys }},
        probability,
        round(
            2 * sum(sum(case when churned then weight else 0 end)) over riskier
            / (sum(sum(weight)) over riskier + sum(sum(case when churned then weight else 0 end)) over (partition by {{ keys }})),
            9
        ) as f1
    from {{ relation }}
    group by {{ keys }}, probability
    window riskier as (partition by {{ keys }} order by probability desc)
)

select {{ keys }}, probability as threshold
from cuts
qualify row_number() over (partition by {{ keys }} order by f1 desc, probability desc) = 1
{% endmacro %}
