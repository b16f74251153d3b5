{#- The inactivity curve of any relation shaped like churn_inactivity_pivot.
    With limit n, churn_probability(k) = P(k+1) × … × P(n). See docs/methods.md. -#}
{% macro inactivity_curve(pivot, limit=none, average='pooled') %}
with recent as (
    select *
    from {{ pivot }}
    qualify dense_rank() over (order by period_start desc) <= 4
),

-- `trials` is the size of one sample that would be as precise as the average.
rates as (
    select
        segment_name,
        segment_value,
        inactive_periods,
        {% if average == 'pooled' -%}
        sum(customers) / sum(previous_customers) as rate,
        cast(sum(previous_customers) as double) as trials
        {%- else -%}
        {{ churnhouse.steady_sum('continuation_rate') }} / count(*) as rate,
        count(*) * count(*) / {{ churnhouse.steady_sum('1 / previous_customers') }} as trials
        {%- endif %}
    from recent
    where continuation_rate is not null
    group by all
),

-- A step is level if it is under 1.5 points, or within its own standard error.
steps as (
    select
        *,
        inactive_periods = row_number() over forward as is_unbroken,
        abs(rate - lag(rate) over forward) <= greatest(0.015, sqrt(
            rate * (1 - rate) / trials + lag(rate * (1 - rate) / trials) over forward
        )) as is_level
    from rates
    window forward as (partition by segment_name, segment_value order by inactive_periods)
),

-- The overall rates set the limit for every segment, so that their curves can be compared.
overall as (
    select {{ limit or 'min(inactive_periods)' }} as curve_limit
    {% if not limit -%}
    from (
        select inactive_periods
        from steps
        where segment_name = 'all'
        qualify is_level and lead(is_level) over (order by inactive_periods)
    ) as levelled
    {%- endif %}
),

limits as (
    select
        steps.segment_name,
        steps.segment_value,
        cast(least(overall.curve_limit, max(steps.inactive_periods)) as integer) as curve_limit
    from steps
    cross join overall
    where steps.is_unbroken
    group by steps.segment_name, steps.segment_value, overall.curve_limit
),

points as (
    select segment_name, segment_value, inactive_periods, rate from rates
    union all
    select segment_name, segment_value, 0, null from limits
),

-- Each rate has the posterior Beta(1 + continued, 1 + returned). The moments of a product of
-- independent rates are the products of their moments.
products as (
    select
        points.*,
        limits.curve_limit,
        case when min(later.rate) = 0 then 0 else {{ churnhouse.product('nullif(later.rate, 0)') }} end as estimate,
        {{ churnhouse.product('(later.rate * later.trials + 1) / (later.trials + 2)') }} as mean,
        {{ churnhouse.product('(later.rate * later.trials + 2) / (later.trials + 3)') }} as next_mean
    from points
    inner join limits
        on points.segment_name = limits.segment_name and points.segment_value = limits.segment_value
    left join rates as later
        on points.segment_name = later.segment_name and points.segment_value = later.segment_value
        and later.inactive_periods > points.inactive_periods
        and later.inactive_periods <= limits.curve_limit
    group by all
),

-- The one Beta distribution with those two moments.
matched as (
    select
        *,
        mean * (1 - next_mean) / (next_mean - mean) as alpha,
        (1 - mean) * (1 - next_mean) / (next_mean - mean) as beta
    from products
)

select
    segment_name,
    segment_value,
    inactive_periods,
    rate as continuation_rate,
    coalesce(estimate, 1) as churn_probability,
    coalesce(least(estimate, {{ churnhouse.beta_bound('alpha', 'beta', 'low') }}), 1) as churn_probability_low,
    coalesce(greatest(estimate, {{ churnhouse.beta_bound('alpha', 'beta', 'high') }}), 1) as churn_probability_high,
    curve_limit
from matched
{% endmacro %}


{% macro product(factor) -%}
    exp({{ churnhouse.steady_sum('ln(' ~ factor ~ ')') }})
{%- endmacro %}
