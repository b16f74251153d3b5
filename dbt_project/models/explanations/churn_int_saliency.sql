-- One row per input of BLA: its mean gradient. It is signed for features. For activity it is the
-- mean size, since one day can matter in either direction.
{{ churnhouse.internal() }}
{% set bla = churnhouse.current_fit("model_name = 'bla'") %}
{% set inputs = churnhouse.own('churn_int_typical_inputs') %}

with gradients as {{ churnhouse.once() }} (
    select
        inputs.customer_id,
        churn_gradient('{{ bla }}', {{ churnhouse.whole_row('inputs') }}, {{ churnhouse.device() }})
            as gradient
    from {{ inputs }} as inputs
    where {{ bla != '' }}
),

means as (
    select
        place,
        avg(element) as signed,
        avg(abs(element)) as size
    from (select {{ churnhouse.each_numbered_element('gradient') }} from gradients) as spread
    group by place
),

cells as (
    select
        {% for name in ['path', 'feature', 'lag', 'part'] %}
            element['{{ name }}'] as {{ name }},
        {% endfor %}
        place
    from (
        select {{ churnhouse.each_numbered_element('cells') }}
        from (select churn_cells({{ churnhouse.text(bla) if bla else 'null' }}) as cells) as listed
    ) as spread
),

unknown_types as (
    select 1
    from (select {{ churnhouse.each_element('activity') }} as entry from {{ inputs }}) as entries
    anti join cells on entries.entry['event_type'] = cells.feature and cells.path = 'activity'
)

select
    cells.path,
    cells.feature || cells.part as feature,
    cells.lag,
    round(case when cells.path = 'activity' then means.size else means.signed end, 8) as importance
from cells
inner join means on cells.place = means.place
where
    cells.path != 'status' and cells.feature != ''
    -- The weights of a channel that is always empty were never trained.
    and (cells.feature != '(other types)' or exists (select 1 from unknown_types))
