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
            ~ (churnhouse.nearest(timezone, modules.pytz.common_timezones) if '/' in timezone or timezone.isalpha()
               else 'a name such as Europe/Berlin') ~ '?') }}
    {% endif %}

    {% set wanted = churnhouse.wanted_models({
        'has_lifetimes': churnhouse.input_relation('lifetimes'), 'has_events': churnhouse.input_relation('events')
    }) %}
    {% set champion = churnhouse.setting('champion') %}
    {% if 'blend' in wanted and wanted | select('in', churnhouse.blended_models()) | list | length < 2 %}
        {{ churnhouse.fail('blend needs at least two of ' ~ churnhouse.blended_models() | join(', ') ~ ' in models.') }}
    {% elif champion and champion.split('-')[0] not in wanted %}
        {{ churnhouse.fail('champion is ' ~ champion ~ ', which is not among the models. '
            ~ churnhouse.suggest(champion, wanted)) }}
    {% endif %}

    {% set horizon, history = churnhouse.setting('horizon_days'), churnhouse.setting('history_days') %}
    {% if history > 120 * horizon %}
        {{ churnhouse.fail('history_days is ' ~ history ~ ', but it can be at most 120 horizons: '
            ~ 120 * horizon ~ '.') }}
    {% endif %}
{% endmacro %}


{% macro check_inputs(given) %}
    {% set others = given | reject('in', ['lifetimes', 'do_not_contact']) | list %}
    {% if 'lifetimes' in given and others %}
        {{ churnhouse.fail('lifetimes has no dates, so it cannot be combined with '
            ~ others | join(' or ') ~ '. Give lifetimes alone, with the attributes as '
            ~ 'its further columns; or leave it out, and lifetimes are worked out from the others.') }}
    {% elif not given | select('in', ['events', 'subscriptions', 'lifetimes']) | list %}
        {{ churnhouse.fail('No input is named. In dbt_project.yml, set churn_events, '
            ~ 'churn_subscriptions or churn_lifetimes:\n\nvars:\n  churn_events: "{{ ref(\'my_events\') }}"\n') }}
    {% endif %}

    {% set attributes = [] %}
    {% for name in given %}
        {% set columns = churnhouse.input_columns(name) %}
        {% if name == 'subscriptions' and 'ended_at' not in columns and 'labels' not in given %}
            {% do churnhouse.refuse_unmapped_end(columns) %}
        {% endif %}
        {% if name in ['customers', 'subscriptions', 'lifetimes'] %}
            {% do attributes.extend(churnhouse.attribute_keys(name, columns)) %}
        {% elif name == 'events' and churnhouse.setting('active_event_types') and 'event_type' not in columns %}
            {{ churnhouse.fail('active_event_types is set, but events has no event_type column.') }}
        {% endif %}
    {% endfor %}
    {% if churnhouse.setting('measures') and 'events' not in given %}
        {{ churnhouse.fail('measures names columns of events, but there is no events input.') }}
    {% endif %}

    {% set tiers = [] if 'lifetimes' in given else ['value_tier'] %}
    {% for name, choices in [('segments', attributes + tiers), ('keep_features', attributes)] %}
        {% for column in churnhouse.column_setting(name) if column not in choices %}
            {{ churnhouse.fail(name ~ ' names ' ~ column ~ ', which is not an attribute column. '
                ~ churnhouse.suggest(column, choices)) }}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{#- Without ended_at nobody ever leaves, which is wrong if another column says that they do. -#}
{% macro refuse_unmapped_end(columns) %}
    {% for pattern in ['(^|_)(end|ends|ended|expir|stop|churn|terminat)', 'cancel'] %}
        {% for key, column in columns.items()
            if modules.re.search(pattern, key) and (key == 'cancelled_at' or column.kind in ['date', 'timestamp', 'instant']) %}
            {{ churnhouse.fail('subscriptions has no column ended_at, so nobody would ever leave. If ' ~ key
                ~ ' is when a row stops, name it with --column ended_at=' ~ key ~ ' (in dbt, select it as ended_at).') }}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro check_plugin() %}
    {% set missing = churnhouse.missing_from_profile() %}
    {% if missing %}
        {{ churnhouse.fail('The plugin that provides the SQL functions is not loaded. In profiles.yml, '
            ~ 'add this to the target ' ~ target.name ~ ':\n\n      ' ~ missing ~ '\n') }}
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
