{#- Reading the user's relations. Only the models in models/inputs call these. -#}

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
