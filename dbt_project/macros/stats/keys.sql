{#- The start of a list of keys: "a, b," or nothing. -#}
{% macro key_list(by, alias=none) -%}
    {%- for key in by %}{{ alias ~ '.' if alias }}{{ key }}, {% endfor -%}
{%- endmacro %}


{#- A join condition on the keys, in which null equals null. -#}
{% macro same_keys(by, left, right) -%}
    true{% for key in by %} and ({{ left }}.{{ key }} is not distinct from {{ right }}.{{ key }}){% endfor %}
{%- endmacro %}


{% macro partition(by) -%}
    {{ 'partition by ' ~ by | join(', ') if by }}
{%- endmacro %}


{#- An order in which empty values come last, which not every engine assumes. -#}
{% macro ascending(columns) -%}
    {{ columns | join(' asc nulls last, ') }} asc nulls last
{%- endmacro %}


{#- True where `expression` is one of `values`; never null. -#}
{% macro is_one_of(expression, values) -%}
    {%- if values -%}
        coalesce({{ expression }} in (
            {%- for value in values %}{{ churnhouse.text(value) }}{{ ', ' if not loop.last }}{% endfor -%}
        ), false)
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}
