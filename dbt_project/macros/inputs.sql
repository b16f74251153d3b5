{#- Reading the user's relations. Only the models in models/inputs call these. -#}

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


{#- A select of an input with every column of its spec, cast by role; dates become day numbers.
    Further columns come as "input:key". An absent input gives the same columns and no rows.
    `unreadable` is the first cell that couldn't be cast, as "column: value". -#}
{% macro typed_input(name) %}
    {% set relation = churnhouse.input_relation(name) %}
    {% set columns = churnhouse.input_columns(name) %}
    {% set spec = churnhouse.input_specs()[name] %}
    {% set timezone = churnhouse.setting('timezone') %}

    {% set wanted = [] %}
    {% for key, role in spec.items() %}
        {% do wanted.append((key, key, role.rstrip('!'))) %}
    {% endfor %}
    {% for key in churnhouse.column_setting('measures') if name == 'events' %}
        {% do wanted.append((key, 'events:' ~ key, 'measure')) %}
    {% endfor %}
    {% if name in ['customers', 'subscriptions', 'lifetimes'] %}
        {% for key in churnhouse.attribute_keys(name, columns) if key not in spec %}
            {% do wanted.append((key, name ~ ':' ~ key, 'attribute')) %}
        {% endfor %}
    {% endif %}

    {% set selected, bad_dates, bad_others = [], [], [] %}
    {% for key, alias, role in wanted %}
        {% set source = 'given.' ~ churnhouse.identifier(columns[key].name) if key in columns else 'null' %}
        {% set kind = columns[key].kind if key in columns else 'absent' %}
        {% set value = churnhouse.cast_by_role(source, kind, role, timezone) %}
        {% do selected.append(value ~ ' as ' ~ churnhouse.identifier(alias)) %}
        {% if role in ['day', 'number', 'measure', 'flag'] and kind != 'absent' %}
            {% set raw = churnhouse.cast_by_role(source, kind, 'text') %}
            {% do (bad_dates if role == 'day' else bad_others).append('when ' ~ value ~ ' is null and '
                ~ raw ~ ' is not null then ' ~ churnhouse.text(key ~ ': ') ~ ' || ' ~ raw) %}
        {% endif %}
    {% endfor %}

    select
        {{ selected | join(',\n        ') }},
        {% if bad_dates or bad_others -%}
        case {{ (bad_dates + bad_others) | join('\n            ') }} end
        {%- else -%}
        cast(null as string)
        {%- endif %} as unreadable
    {{ 'from ' ~ relation ~ ' as given' if relation else 'where false' }}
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


{#- `typed_input` with aliases resolved: `customer_id` is the person, `given_id` what the row said. -#}
{% macro identified_input(name) %}
    {% set identities = churnhouse.own('churn_int_identities') %}
    {% set has_identities = churnhouse.input_relation('identities') %}
    select
        {{ churnhouse.all_but('typed', 'customer_id') }},
        typed.customer_id as given_id,
        {{ 'coalesce(identities.customer_id, typed.customer_id)' if has_identities else 'typed.customer_id' }} as customer_id
    from ({{ churnhouse.typed_input(name) }}) as typed
    {% if has_identities -%}
    left join {{ identities }} as identities
        on typed.customer_id = identities.alias_id and identities.problem is null
    {%- endif %}
{% endmacro %}
