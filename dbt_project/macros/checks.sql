{#- What can be checked before any data is read. churn_int_settings calls these, and every other
    model depends on it, so a failure leaves all earlier results as they were. -#}

{% macro check_setting_names() %}
    {% set known = churnhouse.setting_specs() | list + churnhouse.input_specs() | list %}
    {% set project_vars = adapter.config.vars.to_dict() %}
    {% set names = adapter.config.cli_vars | list + project_vars | list
        + project_vars.get('churnhouse', {}) | list %}
    {% for name in names if name.startswith('churn_') and name[6:] not in known %}
        {% set nearest = churnhouse.nearest(name[6:], known) %}
        {{ churnhouse.fail('There is no setting ' ~ name[6:] ~ '. Did you mean ' ~ nearest
            ~ ' (in dbt, churn_' ~ nearest ~ ')?') }}
    {% endfor %}
    {% for name in churnhouse.setting_specs() %}
        {% do churnhouse.setting(name) %}
    {% endfor %}

    {% set timezone = churnhouse.setting('timezone') %}
    {% if timezone not in modules.pytz.all_timezones_set %}
        {{ churnhouse.fail('There is no timezone ' ~ timezone ~ '. Did you mean '
            ~ churnhouse.nearest(timezone, modules.pytz.common_timezones) ~ '?') }}
    {% endif %}

    {% set horizon, history = churnhouse.setting('horizon_days'), churnhouse.setting('history_days') %}
    {% if history > 120 * horizon %}
        {{ churnhouse.fail('history_days is ' ~ history ~ ', but it can be at most 120 horizons: '
            ~ 120 * horizon ~ '.') }}
    {% endif %}
{% endmacro %}


{% macro check_inputs(given) %}
    {% if 'events' not in given and 'subscriptions' not in given %}
        {{ churnhouse.fail('No input is named. In dbt_project.yml, set churn_events, '
            ~ 'churn_subscriptions or both:\n\nvars:\n  churn_events: "{{ ref(\'my_events\') }}"\n') }}
    {% endif %}

    {% set attributes = [] %}
    {% for name in given %}
        {% set columns = churnhouse.input_columns(name) %}
        {% if name in ['customers', 'subscriptions'] %}
            {% do attributes.extend(churnhouse.attribute_keys(name, columns)) %}
        {% elif name == 'events' and churnhouse.setting('active_event_types') and 'event_type' not in columns %}
            {{ churnhouse.fail('active_event_types is set, but events has no event_type column.') }}
        {% endif %}
    {% endfor %}
    {% if churnhouse.setting('measures') and 'events' not in given %}
        {{ churnhouse.fail('measures names columns of events, but there is no events input.') }}
    {% endif %}

    {% for name, choices in [('segments', attributes + ['value_tier']), ('keep_features', attributes)] %}
        {% for column in churnhouse.column_setting(name) if column not in choices %}
            {{ churnhouse.fail(name ~ ' names ' ~ column ~ ', which is not a column of customers '
                ~ 'or subscriptions. ' ~ churnhouse.suggest(column, choices)) }}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro check_plugin() %}
    {% if not churnhouse.has_function('churn_version') %}
        {{ churnhouse.fail('The plugin that provides the SQL functions is not loaded. In profiles.yml, '
            ~ 'add this to the target ' ~ target.name ~ ':\n\n      plugins:\n        - module: churnhouse_udfs.plugin\n') }}
    {% endif %}

    {% set installed = run_query('select churn_version()')[0][0] %}
    {% set version = churnhouse.package_version() %}
    {% if installed != version %}
        {{ churnhouse.fail('The dbt package is version ' ~ version ~ ' but the Python package is '
            ~ installed ~ '. Point packages.yml at version ' ~ installed ~ ' and run `dbt deps`, or '
            ~ 'install the Python half from the same checkout as the dbt package: '
            ~ '`pip install --upgrade PATH_OF_THE_CHECKOUT`.') }}
    {% endif %}

    {% if churnhouse.setting('device') == 'cuda' %}
        {% set problem = run_query('select churn_cuda_problem()')[0][0] %}
        {% if problem %}{{ churnhouse.fail(problem) }}{% endif %}
    {% endif %}
{% endmacro %}
