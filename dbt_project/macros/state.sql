{#- The state that outlives a run and cannot be rebuilt. -#}

{% macro format_of(name) %}
    {{ return(fromjson(churnhouse.lasting_tables_json())[name].format) }}
{% endmacro %}


{#- A lasting table. The model's rows replace the stored ones that share their key. -#}
{% macro lasting() %}
    {%- set key = fromjson(churnhouse.lasting_tables_json())[model.name].key -%}
    {{- config(materialized='incremental', full_refresh=false, unique_key=key, incremental_strategy='delete+insert') -}}
    {{- config(schema='churn_internal') if model.name.startswith('churn_int_')
        else config(contract={'enforced': true}, on_schema_change='append_new_columns') -}}
{% endmacro %}


{#- A table as the last run left it, or none. For state that lies downstream, where ref() would make a cycle. -#}
{% macro stored(name) %}
    {% if not execute %}{{ return(none) }}{% endif %}
    {% set node = graph.nodes['model.churnhouse.' ~ name] %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}


{% macro check_state() %}
    {% for name, spec in fromjson(churnhouse.lasting_tables_json()).items() if churnhouse.stored(name) %}
        {% set table = churnhouse.stored(name) %}
        {% set needs = spec.needs + [spec.key, 'format_version'] %}
        {% set present = churnhouse.describe(table) | map(attribute='name') | list %}
        {% set advice = ' Nothing was changed. Restore it from a backup; or drop it, to go on without what it held.' %}
        {% if 'format_version' in present %}
            {% set newest = run_query('select max(format_version) from ' ~ table)[0][0] or 0 %}
            {% if newest > spec.format %}
                {{ churnhouse.fail(table ~ ' was written by a newer Churnhouse: its format is ' ~ newest ~ ', and version '
                    ~ churnhouse.package_version() ~ ' reads up to ' ~ spec.format ~ '. Nothing was changed. Upgrade Churnhouse.') }}
            {% endif %}
        {% endif %}
        {% for column in needs if column not in present %}
            {{ churnhouse.fail(table ~ ' is damaged: it has no column ' ~ column ~ '.' ~ advice) }}
        {% endfor %}
        {% if run_query('select 1 from ' ~ table ~ ' where ' ~ needs | join(' is null or ') ~ ' is null limit 1') %}
            {{ churnhouse.fail(table ~ ' is damaged: a row lacks one of ' ~ needs | join(', ') ~ '.' ~ advice) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- The rows of churn_int_published_runs of the last run, by input. A backdated run looks no later than its as_of. -#}
{% macro previous_run() %}
    {% set runs, as_of = churnhouse.stored('churn_int_published_runs'), churnhouse.setting('as_of') %}
    {% set found = {} %}
    {% for row in (run_query(
        'select input, as_of, published_day, row_count, recent_rows from ' ~ runs ~ ' where as_of <= ' ~ (as_of or 'as_of')
        ~ ' qualify published_at = max(published_at) over () order by input'
    ) if runs else []) %}
        {% do found.update({row.input: row}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#- Aggregates over churn_int_input_sizes. -#}
{% macro sizes_up_to(day) -%}
    cast(sum(case when calendar_day <= {{ day }} then row_count else 0 end) as bigint) as row_count,
    cast(sum(case when calendar_day between {{ day - 13 }} and {{ day }} then row_count else 0 end) as bigint) as recent_rows
{%- endmacro %}
