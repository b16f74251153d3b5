{#- A column that grows over a life. docs/data-quality.md says what the leak check can and cannot find.
    Each sign selects feature, row_count and evidence. -#}

{#- It ranks customers as a whole-life total does, and more so than anything known at the start.
    Leavers are also looked at alone: their totals stay final when as_of lies in the past. -#}
{% macro follows_totals(values, subjects) %}
{% set totals = {
    'amount': 'total spend', 'billed': 'total billing', 'quantity': 'number of events',
    'days': 'number of active days', 'terms': 'number of terms', 'lifetime': 'lifetime',
    'last_event_day': 'last event',
} %}
{% set compared = totals | list + ['first_day', 'first_amount'] %}
with paired as (
    select
        suspects.feature,
        suspects.number_value,
        subjects.*,
        {{ churnhouse.each_integer(0, 'cast(subjects.is_gone as integer)') }} as leavers_only
    from {{ values }} as suspects
    inner join {{ subjects }} as subjects on suspects.customer_id = subjects.customer_id
    where suspects.number_value is not null and subjects.lifetime > 0
),

ranked as (
    select
        feature,
        leavers_only
        {%- for name in ['number_value'] + compared %},
        {{ churnhouse.mid_rank(name, 'feature, leavers_only') }} as {{ name }}
        {%- endfor %}
    from paired
),

correlated as (
    select
        feature,
        count(*) as row_count
        {%- for name in compared %},
        case when min({{ name }}) < max({{ name }}) and min(number_value) < max(number_value)
            then round(abs(corr(number_value, {{ name }})), 6) else 0 end as {{ name }}
        {%- endfor %}
    from ranked
    group by feature, leavers_only
    having count(*) >= 30
)

select
    feature,
    row_count,
    'it follows each customer''s ' || case greatest({{ totals | join(', ') }})
        {% for name, words in totals.items() %}when {{ name }} then '{{ words }}' {% endfor %}
    end || ' (rank correlation ' || round(greatest({{ totals | join(', ') }}), 2) || ')' as evidence
from correlated
where greatest({{ totals | join(', ') }}) > greatest(0.9, first_day, first_amount)
{% endmacro %}


{#- One select for each further column of a lifetimes table: nothing tells when it was measured. -#}
{% macro unvouched_columns(lifetimes) %}
    {% set selects = [] %}
    {% for column in churnhouse.further_columns(lifetimes) %}
        {% set select %}
        select
            {{ churnhouse.text(column.name) }} as feature,
            count(*) as row_count,
            {% if column.kind == 'number' -%}
            case when count(distinct own) > 2 and min(length) < max(length) and corr(own, length) > greatest(0.2, 3 / sqrt(count(*)))
                then 'it grows with the duration (rank correlation ' || round(corr(own, length), 2) || ')'
            end
            {%- else -%}
            cast(null as string)
            {%- endif %} as evidence
        from (
            select {{ churnhouse.mid_rank(column.sql) }} as own, {{ churnhouse.mid_rank('duration') }} as length
            from {{ lifetimes }}
            where problem is null and {{ column.sql }} is not null
        ) as ranked
        {% endset %}
        {% do selects.append(select) %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}
