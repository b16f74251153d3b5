{#- Quoting, introspection and collections, as DuckDB spells them. -#}

{% macro text(value) -%}
    '{{ value | replace("'", "''") }}'
{%- endmacro %}


{% macro identifier(name) -%}
    "{{ name | replace('"', '""') }}"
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


{#- A relation's columns, each with its name and kind. -#}
{% macro describe(relation) %}
    {% set kinds = [
        ('.*[\\]]|(STRUCT|MAP|UNION).*|BLOB', 'nested'), ('.*INT(EGER)?', 'integer'),
        ('FLOAT|DOUBLE|DECIMAL.*', 'number'), ('BOOLEAN', 'flag'), ('DATE', 'date'),
        ('TIMESTAMP.*(ZONE|TZ.*)', 'instant'), ('TIMESTAMP.*', 'timestamp'), ('.*', 'text'),
    ] %}
    {% set columns = [] %}
    {% for row in run_query('describe select * from ' ~ relation) %}
        {% for pattern, kind in kinds if modules.re.fullmatch(pattern, row[1], modules.re.S) %}
            {% if loop.first %}{% do columns.append({'name': row[0], 'kind': kind}) %}{% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro has_function(name) %}
    {{ return(run_query('select 1 from duckdb_functions() where function_name = '
        ~ churnhouse.text(name)) | length > 0) }}
{% endmacro %}


{#- In a select list: one row for each whole number from `low` to `high`. -#}
{% macro each_integer(low, high) -%}
    cast(unnest(generate_series({{ low }}, {{ high }})) as integer)
{%- endmacro %}


{#- In a select list: one row for each element of a list. -#}
{% macro each_element(list) -%}
    unnest({{ list }})
{%- endmacro %}


{#- In a select list: one row for each element of a list, as `place` (from 1) and `element`. -#}
{% macro each_numbered_element(list) -%}
    generate_subscripts({{ list }}, 1) as place, unnest({{ list }}) as element
{%- endmacro %}


{#- A struct of the given {field: expression}. -#}
{% macro struct(fields) -%}
    struct_pack(
        {%- for name, value in fields.items() -%}
            {{ churnhouse.identifier(name) }} := {{ value }}{{ ', ' if not loop.last }}
        {%- endfor -%}
    )
{%- endmacro %}


{#- The whole row of a table alias, as a struct. -#}
{% macro whole_row(alias) -%}
    {{ alias }}
{%- endmacro %}


{#- Marks a CTE that calls a UDF: without it, a later filter can run the UDF again. -#}
{% macro once() -%}
    materialized
{%- endmacro %}


{#- A whole number below 2^28 that depends on the text alone, on any engine. -#}
{% macro stable_hash(expression) -%}
    cast('0x' || substr(md5({{ expression }}), 1, 7) as bigint)
{%- endmacro %}


{#- Every column of a table alias except those named. -#}
{% macro all_but(alias, columns) -%}
    {{ alias }}.* exclude ({{ columns }})
{%- endmacro %}


{#- A number as people write it: whole from 100 up, and with three digits below that. -#}
{% macro number_text(value) -%}
    case
        when abs({{ value }}) >= 100 then format('{:,.0f}', cast({{ value }} as double))
        else format('{:.3g}', cast({{ value }} as double))
    end
{%- endmacro %}


{% macro matches(expression, pattern) -%}
    regexp_matches({{ expression }}, {{ churnhouse.text(pattern) }})
{%- endmacro %}
