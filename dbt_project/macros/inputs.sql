{#- Which inputs and columns there are. -#}

{% macro input_specs() %}
    {{ return(fromjson(churnhouse.input_specs_json())) }}
{% endmacro %}


{#- The relation that a var names, or an empty string. -#}
{% macro input_relation(name) %}
    {{ return((var('churn_' ~ name, none) or '') | string | trim) }}
{% endmacro %}


{#- Column names match whatever their letter case and spacing. -#}
{% macro column_key(name) %}
    {{ return(modules.re.sub('[\\s_-]+', '_', name | trim | lower)) }}
{% endmacro %}


{#- A setting that lists columns, as their keys. -#}
{% macro column_setting(name) %}
    {% set keys = [] %}
    {% for column in churnhouse.setting(name) %}
        {% do keys.append(churnhouse.column_key(column)) %}
    {% endfor %}
    {{ return(keys | unique | list) }}
{% endmacro %}


{#- The `measures`, as the quoted names that they have in our tables. -#}
{% macro measure_columns() %}
    {% set names = [] %}
    {% for key in churnhouse.column_setting('measures') %}
        {% do names.append(churnhouse.identifier('events:' ~ key)) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- An input's columns by key, each with its name and kind. Stops if a needed one is missing. -#}
{% macro input_columns(name) %}
    {% set relation = churnhouse.input_relation(name) %}
    {% if not relation or not execute %}{{ return({}) }}{% endif %}

    {% set columns = {} %}
    {% for column in churnhouse.describe(relation) %}
        {% set key = churnhouse.column_key(column.name) %}
        {% if key in columns %}
            {{ churnhouse.fail(name ~ ' has both ' ~ columns[key].name ~ ' and ' ~ column.name
                ~ ', which count as one name. Rename one of them.') }}
        {% endif %}
        {% do columns.update({key: column}) %}
    {% endfor %}

    {% set spec = churnhouse.input_specs()[name] %}
    {% set measures = churnhouse.column_setting('measures') if name == 'events' else [] %}
    {% for key in spec | list + measures %}
        {% set role = spec.get(key, 'number!') %}
        {% if key not in columns and role.endswith('!') %}
            {{ churnhouse.fail(name ~ ' has no column ' ~ key ~ '. Its columns are: '
                ~ columns.values() | map(attribute='name') | join(', ') ~ '. Rename the right one in the model '
                ~ 'that churn_' ~ name ~ ' points at: select your_column as ' ~ key ~ '.') }}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- The columns of an input that describe a customer. -#}
{% macro attribute_keys(name, columns) %}
    {% set spec = churnhouse.input_specs()[name] %}
    {% set keys = [] %}
    {% for key, column in columns.items() if column.kind != 'nested' %}
        {% if key not in spec or name == 'subscriptions' and key in ['plan', 'auto_renew', 'monthly_amount', 'renews_at'] %}
            {% do keys.append(key) %}
        {% endif %}
    {% endfor %}
    {{ return(keys | sort(case_sensitive=true)) }}
{% endmacro %}


{#- The columns of one of our own tables that came from the user's further columns. -#}
{% macro further_columns(relation) %}
    {% set columns = [] %}
    {% for column in (churnhouse.describe(relation) if execute else []) if ':' in column.name %}
        {% do columns.append(dict(column, key=column.name.split(':', 1)[1],
                                  sql=churnhouse.identifier(column.name))) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- Stands for a missing day where null won't do, as in a key. -#}
{% macro no_day() %}{{ return(-9999999) }}{% endmacro %}


{#- Systems write 1970-01-01, 1900-01-01 and the like for "unknown". -#}
{% macro real_day(day) -%}
    case when {{ day }} >= 365 then {{ day }} end
{%- endmacro %}
