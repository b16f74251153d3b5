{#- Aggregates that depend on an order, and hashes. -#}

{#- A sum of doubles whose last digits don't depend on the order of the rows. -#}
{% macro steady_sum(value) -%}
    {%- if churnhouse.is_spark() -%}
        case when count({{ value }}) > 0
            then aggregate(array_sort(collect_list({{ value }})), 0d, (total, x) -> total + x) end
    {%- else -%}
        sum({{ value }} order by {{ value }})
    {%- endif -%}
{%- endmacro %}


{#- The values in order, with commas between them. -#}
{% macro in_words(value) -%}
    {%- if churnhouse.is_spark() -%}
        listagg({{ value }}, ', ') within group (order by {{ value }})
    {%- else -%}
        string_agg({{ value }}, ', ' order by {{ value }})
    {%- endif -%}
{%- endmacro %}


{#- The median over a window with a frame. -#}
{% macro moving_median(value, window) -%}
    {%- if churnhouse.is_spark() -%}
        {%- set values = 'array_sort(collect_list(' ~ value ~ ') over (' ~ window ~ '))' -%}
        {%- set size = 'count(' ~ value ~ ') over (' ~ window ~ ')' -%}
        (get({{ values }}, int(({{ size }} - 1) / 2)) + get({{ values }}, int({{ size }} / 2))) / 2
    {%- else -%}
        median({{ value }}) over ({{ window }})
    {%- endif -%}
{%- endmacro %}


{#- A whole number below 2^28 that depends on the text alone, on any engine. -#}
{% macro stable_hash(expression) -%}
    {%- set digits = 'substr(md5(' ~ expression ~ '), 1, 7)' -%}
    cast({{ 'conv(' ~ digits ~ ', 16, 10)' if churnhouse.is_spark() else "'0x' || " ~ digits }} as bigint)
{%- endmacro %}


{#- 64 bits that depend on the values and the engine. Spark's own hash skips a null. -#}
{% macro quick_hash(values) -%}
    {%- if churnhouse.is_spark() -%}
        xxhash64({% for value in values %}{{ value }}, isnull({{ value }}){{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
        hash({{ values | join(', ') }})
    {%- endif -%}
{%- endmacro %}


{#- An aggregate that depends on every row, but not on their order. Spark's sum wraps round. -#}
{% macro checksum(values) -%}
    sum({{ churnhouse.quick_hash(values) }})
{%- endmacro %}


{#- In how many passes to group that many rows. Each may have to read them all, so they are few.
    Spark's shuffle does the same job. -#}
{% macro pass_count(rows) %}
    {{ return(1 if churnhouse.is_spark() else [1 + rows // 8000000, 12] | min) }}
{% endmacro %}
