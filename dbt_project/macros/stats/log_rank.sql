{#- The log-rank test of each value of `group` against all the others, within each group of `by`.
    With `bands` (a relation of band, above, up_to), one test for each range of durations. -#}
{% macro log_rank(relation, group, by=[], duration='duration', churned='churned', entry='null', bands=none) %}
{% set own = by + [group] %}
with everyone as ({{ churnhouse.risk_counts(relation, by, duration, churned, entry) }}),

parts as ({{ churnhouse.risk_counts(relation, own, duration, churned, entry) }}),

-- A part's number at risk holds from just after its previous row up to this one.
spans as (
    select
        *,
        lag(duration, 1, -1) over ({{ churnhouse.partition(own) }} order by duration) as previous
    from parts
),

{#- Running totals over everyone's times let each span be summed by two look-ups. #}
running as (
    select
        {{ churnhouse.key_list(by, 'everyone') }}
        {{ 'bands.band' if bands else "'all'" }} as band,
        everyone.duration,
        {% set spread = 'churned * (1 - churned / at_risk) / nullif(at_risk - 1, 0)' -%}
        {% for name, term in [('hazard', 'churned / at_risk'), ('linear', spread), ('square', spread ~ ' / at_risk')] -%}
        sum(case when churned > 0 {{ 'and duration > above and duration <= up_to' if bands }}
            then coalesce({{ term }}, 0) else 0 end) over so_far as {{ name }},
        {% endfor -%}
        {{ 'duration > above and duration <= up_to' if bands else 'true' }} as is_within
    from everyone
    {{ 'cross join ' ~ bands ~ ' as bands' if bands }}
    window so_far as ({{ churnhouse.partition(by + (['bands.band'] if bands else [])) }} order by everyone.duration)
),

sums as (
    select
        {{ churnhouse.key_list(own, 'spans') }}
        here.band,
        sum(case when here.is_within then spans.churned else 0 end
            - spans.at_risk * (here.hazard - coalesce(earlier.hazard, 0))) as excess,
        sum(spans.at_risk * (here.linear - coalesce(earlier.linear, 0))
            - power(spans.at_risk, 2) * (here.square - coalesce(earlier.square, 0))) as variance
    from spans
    inner join running as here on {{ churnhouse.same_keys(by + ['duration'], 'spans', 'here') }}
    left join running as earlier
        on {{ churnhouse.same_keys(by + ['band'], 'here', 'earlier') }} and spans.previous = earlier.duration
    group by all
),

statistics as (
    select *, case when variance > 1e-7 then round(excess * excess / variance, 9) end as chi_square
    from sums
)

select
    {{ churnhouse.key_list(own) }}
    band,
    chi_square,
    {{ churnhouse.chi_square_p('chi_square') }} as log_rank_p
from statistics
{% endmacro %}
