{#- Lists and structs. Spark allows one of the each_ macros in a select list. -#}

{% macro list_of(values) -%}
    {{ 'array' if churnhouse.is_spark() else 'list_value' }}({{ values | join(', ') }})
{%- endmacro %}


{#- A list's element at `place`, from 1. -#}
{% macro item_at(list, place) -%}
    {{ 'element_at' if churnhouse.is_spark() else 'list_extract' }}({{ list }}, {{ place }})
{%- endmacro %}


{#- A struct of the given {field: expression}. -#}
{% macro struct(fields) -%}
    {{ 'struct' if churnhouse.is_spark() else 'struct_pack' }}(
        {%- for name, value in fields.items() -%}
            {%- set field = churnhouse.identifier(name) -%}
            {{ value ~ ' as ' ~ field if churnhouse.is_spark() else field ~ ' := ' ~ value }}{{ ', ' if not loop.last }}
        {%- endfor -%}
    )
{%- endmacro %}


{#- In a select list: one row for each whole number from `low` up to `high`. -#}
{% macro each_integer(low, high) -%}
    {%- if churnhouse.is_spark() -%}
        explode(case when {{ low }} <= {{ high }} then sequence(int({{ low }}), int({{ high }})) end)
    {%- else -%}
        cast(unnest(generate_series({{ low }}, {{ high }})) as integer)
    {%- endif -%}
{%- endmacro %}


{#- In a select list: one row for each element of a list. -#}
{% macro each_element(list) -%}
    {{ 'explode' if churnhouse.is_spark() else 'unnest' }}({{ list }})
{%- endmacro %}


{#- In a select list: one row for each element of a list, as `place` (from 1) and `element`. -#}
{% macro each_numbered_element(list) -%}
    {%- if churnhouse.is_spark() -%}
        inline(transform({{ list }}, (x, i) -> struct(i + 1 as place, x as element)))
    {%- else -%}
        generate_subscripts({{ list }}, 1) as place, unnest({{ list }}) as element
    {%- endif -%}
{%- endmacro %}
