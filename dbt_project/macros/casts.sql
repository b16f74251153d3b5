{#- A user's column as its role needs it; null where that is impossible.
    Numbers are decimals because their sums don't depend on the order of the rows, so that the
    same data always trains the same model. -#}
{% macro cast_by_role(value, kind, role, timezone=none) -%}
    {%- set is_time = kind in ['date', 'timestamp', 'instant'] -%}
    {%- if role == 'day' -%}
        {{ churnhouse.day_of(churnhouse.local_date(value, kind, timezone)) }}
    {%- elif role == 'number' -%}
        try_cast({{ value }} as decimal(18, 4))
    {%- elif role == 'measure' -%}
        try_cast({{ value }} as decimal(30, 9))
    {%- elif role == 'flag' and kind in ['integer', 'number'] -%}
        case {{ value }} when 1 then true when 0 then false end
    {%- elif role == 'flag' -%}
        try_cast({{ churnhouse.trimmed(value) }} as boolean)
    {%- elif role == 'attribute' and is_time -%}
        {{ churnhouse.local_date(value, kind, timezone) }}
    {%- elif role == 'attribute' and kind in ['integer', 'number'] -%}
        case when {{ churnhouse.is_finite(value) }} then cast({{ value }} as double) end
    {%- elif kind == 'number' -%}
        {{ churnhouse.number_as_name(value) }}
    {%- else -%}
        nullif({{ churnhouse.trimmed(value) }}, '')
    {%- endif -%}
{%- endmacro %}
