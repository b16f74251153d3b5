{#- A life table for each group of `by`, with a row for each duration at which anyone ended.

    A customer is at risk at t if entry < t ≤ duration, so one who is censored at t counts in
    the risk set of those who leave at t. With no entry, or 0, they are at risk from the start.
    The interval is Greenwood's, on the log(−log) scale. -#}
{% macro kaplan_meier(relation, by=[], duration='duration', churned='churned', entry='null') %}
{% set keys = churnhouse.key_list(by) %}
with counts as ({{ churnhouse.risk_counts(relation, by, duration, churned, entry) }}),

steps as (
    select
        *,
        -- Once all have left the logarithm has no value; this stands for it.
        sum(case when churned < at_risk then ln(1 - churned / at_risk) else -1e6 end) over so_far as log_survival,
        sum(case when churned < at_risk then churned / at_risk / (at_risk - churned) else 0 end) over so_far as variance
    from counts
    where churned + censored > 0
    window so_far as ({{ churnhouse.partition(by) }} order by duration)
),

-- Sorting each row's half-way level in among the curve's own finds when it is reached.
levels as (
    select {{ keys }} duration, log_survival as level, false as is_half from steps
    union all
    select {{ keys }} duration, log_survival - ln(2) + 1e-9 as level, true as is_half from steps
),

medians as (
    select
        {{ keys }}
        duration,
        min(case when not is_half then duration end)
            over ({{ churnhouse.partition(by) }} order by level) - duration as median_remaining
    from levels
    qualify is_half
)

select
    {{ churnhouse.key_list(by, 'steps') }}
    steps.duration,
    steps.at_risk,
    steps.churned,
    steps.censored,
    round(exp(steps.log_survival), 12) as survival,
    {% for side, sign in [('low', '-'), ('high', '+')] -%}
    case
        when steps.log_survival = 0 then 1
        when steps.log_survival < -1e5 then 0
        else round(exp(steps.log_survival * exp(least(
            0 {{ sign }} {{ churnhouse.z95() }} * sqrt(steps.variance) / steps.log_survival, 600
        ))), 12)
    end as survival_{{ side }},
    {% endfor -%}
    case when steps.log_survival > -1e5 then medians.median_remaining end as median_remaining
from steps
inner join medians on {{ churnhouse.same_keys(by + ['duration'], 'steps', 'medians') }}
{% endmacro %}


{#- For each group and time at which anyone ends or enters: at_risk, churned and censored. -#}
{% macro risk_counts(relation, by, duration='duration', churned='churned', entry='null') %}
{% set keys = churnhouse.key_list(by) %}
with lifetimes as (
    select
        {{ keys }}
        cast({{ duration }} as double) as duration,
        cast({{ churned }} as boolean) as has_left,
        case when {{ entry }} > 0 then cast({{ entry }} as double) end as entry
    from {{ relation }}
    where {{ duration }} >= 0 and {{ churned }} is not null and coalesce({{ entry }} < {{ duration }} or {{ entry }} <= 0, true)
),

moments as (
    select {{ keys }} duration, has_left, 1 as change from lifetimes
    union all
    select {{ keys }} entry as duration, null as has_left, -1 as change from lifetimes where entry is not null
)

select
    {{ keys }}
    duration,
    cast(sum(sum(change)) over ({{ churnhouse.partition(by) }} order by duration desc) as bigint) as at_risk,
    count(case when has_left then 1 end) as churned,
    count(case when not has_left then 1 end) as censored
from moments
group by {{ keys }} duration
{% endmacro %}
