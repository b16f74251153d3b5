{#- The rate of leaving for each row of `relation`, which has the keys `by`, churned and exposure.
    The likelihood is rate^churned × exp(−rate × exposure), and the log of the rate has a Normal
    prior around the log of `prior_rate`. Gives the posterior mean and its central 95%. -#}
{% macro rate_posterior(relation, by, prior_rate, prior_sd=1.5) %}
with counts as (
    select {{ churnhouse.key_list(by) }} churned, exposure, ln({{ prior_rate }}) as centre
    from {{ relation }}
),

posterior as ({{ churnhouse.grid_posterior('counts', by, 'churned * x - exposure * exp(x)', prior_sd) }})

select {{ churnhouse.key_list(by) }} mean as rate, exp(low) as rate_low, exp(high) as rate_high
from posterior
{% endmacro %}


{#- The ratio of one group's rate to another's, taken to be the same in each stratum. `relation`
    has a row per stratum: the keys `by`, churned, exposure, other_churned and other_exposure.

    Given a stratum's total of leavers, the group's share of them is binomial and depends on the
    ratio alone. So the strata's own rates drop out, and the posterior has one dimension. Its
    prior is that of the difference of two log rates. -#}
{% macro ratio_posterior(relation, by, prior_sd=1.5) %}
with strata as (
    select
        {{ churnhouse.key_list(by) }}
        churned,
        other_churned,
        case when exposure > 0 and other_exposure > 0 then exposure / other_exposure end as odds,
        0 as centre
    from {{ relation }}
),

posterior as ({{ churnhouse.grid_posterior(
    'strata', by, 'coalesce(churned * x - (churned + other_churned) * ln(1 + odds * exp(x)), 0)', prior_sd * 2 ** 0.5
) }})

select
    {{ churnhouse.key_list(by) }}
    exp(median) as rate_ratio,
    exp(low) as rate_ratio_low,
    exp(high) as rate_ratio_high,
    below_zero as probability_lower
from posterior
{% endmacro %}


{#- The posterior of one number x for each group of `by`: `log_likelihood` is summed over the
    group's rows, and the prior is Normal(centre, prior_sd). It must have a single peak.

    A million leavers make the peak thousands of times narrower than none do. So three coarse
    grids close in on it before the fine one integrates, all in logarithms. -#}
{% macro grid_posterior(relation, by, log_likelihood, prior_sd) %}
{% set keys = churnhouse.key_list(by) %}
{% set whole = churnhouse.partition(by) %}
with bounds_0 as (
    select {{ keys }} min(centre) - 45 as low, min(centre) + 45 as high
    from {{ relation }}
    group by all
),

{% for cells in [60, 60, 60, 600] %}
points_{{ loop.index }} as (
    select {{ keys }} (high - low) / {{ cells }} as width, low + (cell - 0.5) * (high - low) / {{ cells }} as x
    from (select *, {{ churnhouse.each_integer(1, cells) }} as cell from bounds_{{ loop.index0 }}) as cells
),

density_{{ loop.index }} as (
    select
        {{ churnhouse.key_list(by, 'points') }}
        points.width,
        points.x,
        sum({{ log_likelihood }}) - power((points.x - min(centre)) / {{ prior_sd }}, 2) / 2 as height
    from points_{{ loop.index }} as points
    inner join {{ relation }} as counted on {{ churnhouse.same_keys(by, 'points', 'counted') }}
    group by {{ churnhouse.key_list(by, 'points') }} points.width, points.x
),

{% if not loop.last -%}
bounds_{{ loop.index }} as (
    select {{ keys }} min(x - width) as low, max(x + width) as high
    from (select * from density_{{ loop.index }} qualify height > max(height) over ({{ whole }}) - 25) as near
    group by all
),
{%- endif %}
{% endfor %}

heights as (
    select {{ keys }} width, x, exp(height - max(height) over ({{ whole }})) as mass
    from density_4
),

masses as (
    select
        {{ keys }}
        width,
        x,
        mass / sum(mass) over ({{ whole }}) as mass,
        sum(mass) over ({{ whole }} order by x) / sum(mass) over ({{ whole }}) as so_far
    from heights
)

select
    {{ keys }}
    {% for name, level in [('low', 0.025), ('median', 0.5), ('high', 0.975)] -%}
    round(min(case when so_far >= {{ level }} and so_far - mass < {{ level }} + 1e-12
        then x + width * (0.5 - (so_far - {{ level }}) / mass) end), 8) as {{ name }},
    {% endfor -%}
    round(sum(mass * least(greatest(0.5 - x / width, 0), 1)), 8) as below_zero,
    exp(round(ln(sum(mass * exp(x))), 8)) as mean
from masses
group by all
{% endmacro %}
