-- One row per current customer and stretch of their survival curve. The first horizon ends at
-- the published probability, and the better forest gives the shape within it and the risk after.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set forest = churnhouse.current_fit('is_best_forest') %}
{% set horizons = ([0, 1] if run.has_lifetimes else [0, 0.5, 1]) + range(2, 13) | list + [15, 18, 24, 30, 36] %}
{% set times = [] %}
{% for steps in horizons %}{% do times.append('cast(' ~ steps * run.horizon ~ ' as double)') %}{% endfor %}

with times as (
    select {{ churnhouse.list_of(times) }} as ahead
),

curves as {{ churnhouse.once() }} (
    select
        inputs.customer_id,
        times.ahead,
        churn_survival('{{ forest }}', {{ churnhouse.whole_row('inputs') }}, times.ahead) as curve
    from {{ churnhouse.own('churn_int_snapshots') }} as inputs
    inner join {{ churnhouse.own('churn_int_scored') }} as scored
        on inputs.customer_id = scored.customer_id and inputs.snapshot_day = scored.snapshot_day
    cross join times
    where {{ true if forest else false }}
),

unpacked as (
    select
        customer_id,
        ahead,
        curve['survival'] as survival,
        curve['cluster'] as cluster
    from curves
),

pieces as (
    select
        unpacked.*,
        1 - scores.churn_probability as published,
        greatest(least({{ churnhouse.item_at('unpacked.survival', horizons.index(1) + 1) }}, 1 - 1e-12), 1e-12) as own,
        {{ churnhouse.each_integer(1, horizons | length - 1) }} as piece
    from unpacked
    inner join {{ churnhouse.own('churn_int_champion_scores') }} as scores on unpacked.customer_id = scores.customer_id
)

select
    customer_id,
    {% for name, place in [('from', 'piece'), ('to', 'piece + 1')] %}
        {% set ahead, survival = churnhouse.item_at('ahead', place), churnhouse.item_at('survival', place) %}
        {{ ahead }} as {{ name }}_time,
        case
            when {{ ahead }} < {{ run.horizon }}
                then 1 - (1 - published) * least((1 - {{ survival }}) / (1 - own), 1)
            when {{ ahead }} = {{ run.horizon }} then published
            else published * least({{ survival }} / own, 1)
        end as {{ name }}_survival,
    {% endfor %}
    cluster + 1 as cluster
from pieces
