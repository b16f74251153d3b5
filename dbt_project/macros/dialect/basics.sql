{#- Quoting, introspection and hints. This folder holds all that differs between DuckDB and Spark. -#}

{% macro is_spark() %}{{ return('spark' in target.type) }}{% endmacro %}


{% macro text(value) -%}
    {%- set value = value | replace('\\', '\\\\') if churnhouse.is_spark() else value -%}
    '{{ value | replace("'", "''") }}'
{%- endmacro %}


{% macro identifier(name) -%}
    {%- set quote = '`' if churnhouse.is_spark() else '"' -%}
    {{ quote ~ name | replace(quote, quote ~ quote) ~ quote }}
{%- endmacro %}


{#- A relation's columns, each with its name and kind. -#}
{% macro describe(relation) %}
    {% set kinds = [
        ('.*[\\]]|(STRUCT|MAP|UNION|ARRAY).*|BLOB|BINARY', 'nested'), ('.*INT(EGER)?', 'integer'),
        ('FLOAT|DOUBLE|DECIMAL.*', 'number'), ('BOOLEAN', 'flag'), ('DATE', 'date'),
        ('TIMESTAMP' if churnhouse.is_spark() else 'TIMESTAMP.*(ZONE|TZ.*)', 'instant'),
        ('TIMESTAMP.*', 'timestamp'), ('.*', 'text'),
    ] %}
    {% set columns = [] %}
    {% for row in run_query('describe select * from ' ~ relation) %}
        {% for pattern, kind in kinds if modules.re.fullmatch(pattern, row[1] | upper, modules.re.S) %}
            {% if loop.first %}{% do columns.append({'name': row[0], 'kind': kind}) %}{% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- What profiles.yml lacks for the SQL functions, or none. -#}
{% macro missing_from_profile() %}
    {% if churnhouse.is_spark() %}
        {{ return(none if target.type == 'churnhouse_spark' else 'type: churnhouse_spark') }}
    {% endif %}
    {% set found = run_query("select 1 from duckdb_functions() where function_name = 'churn_version'") %}
    {{ return(none if found else 'plugins:\n        - module: churnhouse_udfs.plugin') }}
{% endmacro %}


{#- Marks a CTE that calls a UDF: without it, a later filter can run the UDF again. -#}
{% macro once() -%}
    {{ 'materialized' if not churnhouse.is_spark() }}
{%- endmacro %}


{#- Marks a CTE that is too large to keep, however often it is read. -#}
{% macro each_time() -%}
    {{ 'not materialized' if not churnhouse.is_spark() }}
{%- endmacro %}


{#- The whole row of a table alias, as a struct. -#}
{% macro whole_row(alias) -%}
    {{ 'struct(' ~ alias ~ '.*)' if churnhouse.is_spark() else alias }}
{%- endmacro %}


{#- Every column of a table alias except those named. -#}
{% macro all_but(alias, columns) -%}
    {{ alias }}.* {{ 'except' if churnhouse.is_spark() else 'exclude' }} ({{ columns }})
{%- endmacro %}


{% macro is_finite(value) -%}
    {{ 'abs(double(' ~ value ~ ")) < double('inf')" if churnhouse.is_spark() else 'isfinite(' ~ value ~ ')' }}
{%- endmacro %}
