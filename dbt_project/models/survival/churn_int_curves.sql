-- One row per current customer: their chance of staying for each of curve_times. The first horizon
-- ends at the published probability, and the better forest gives the shape within it and the risk after.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set forest = churnhouse.current_fit('is_best_forest') %}
{% set times = churnhouse.curve_times(run) %}
{% set points = [] %}
{% for time in times %}
    {% set survival = churnhouse.item_at('survival', loop.index) %}
    {% do points.append(
        '1 - (1 - published) * least((1 - ' ~ survival ~ ') / (1 - own), 1)' if time < run.horizon
        else 'published' if time == run.horizon else 'published * least(' ~ survival ~ ' / own, 1)'
    ) %}
{% endfor %}

with curves as {{ churnhouse.once() }} (
    select
        inputs.customer_id,
        scores.value,
        1 - scores.churn_probability as published,
        churn_survival(
            '{{ forest }}', {{ churnhouse.whole_row('inputs') }}, {{ churnhouse.list_of_doubles(times) }}
        ) as curve
    from {{ churnhouse.own('churn_int_snapshots') }} as inputs
    inner join {{ churnhouse.own('churn_int_champion_scores') }} as scores
        on inputs.customer_id = scores.customer_id and inputs.snapshot_day = scores.snapshot_day
    where {{ true if forest else false }}
),

unpacked as (
    select
        *,
        curve['survival'] as survival,
        greatest(
            least({{ churnhouse.item_at("curve['survival']", times.index(run.horizon or 1) + 1) }}, 1 - 1e-12), 1e-12
        ) as own
    from curves
)

select
    customer_id,
    value,
    curve['cluster'] + 1 as cluster,
    {{ churnhouse.list_of(points) }} as survival
from unpacked
