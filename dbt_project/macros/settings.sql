{#- Every setting, with its default. An empty default is derived: by `setting` below, or from
    the data. `defines` marks those that change what a fit means, and so force a new one. -#}
{% macro setting_specs() %}
    {{ return({
        'horizon_days': {'kind': 'integer', 'default': 30, 'range': [1, 3650], 'defines': true},
        'gap_days': {'kind': 'integer', 'default': none, 'range': [0, 3650], 'defines': true},
        'history_days': {'kind': 'integer', 'default': none, 'range': [1, 21900], 'defines': true},
        'as_of': {'kind': 'date', 'default': none},
        'timezone': {'kind': 'text', 'default': 'UTC', 'defines': true},
        'period': {'kind': 'text', 'default': 'month',
                   'choices': ['day', 'week', 'month', 'quarter', 'year']},
        'segments': {'kind': 'list', 'default': []},
        'measures': {'kind': 'list', 'default': [], 'defines': true},
        'active_event_types': {'kind': 'list', 'default': [], 'defines': true},
        'non_churn_reasons': {'kind': 'list', 'default': [], 'defines': true},
        'detect_outages': {'kind': 'flag', 'default': true, 'defines': true},
        'curve_limit': {'kind': 'integer', 'default': none, 'range': [1, 3650]},
        'curve_average': {'kind': 'text', 'default': 'pooled', 'choices': ['pooled', 'mean']},
        'models': {'kind': 'list', 'choices': churnhouse.model_families() | list,
                   'default': ['bla', 'xgboost', 'logistic', 'cnn', 'forest', 'hybrid_forest', 'blend']},
        'champion': {'kind': 'text', 'default': none},
        'reasons': {'kind': 'flag', 'default': true},
        'observed_from': {'kind': 'date', 'default': none},
        'prior_rate': {'kind': 'number', 'default': none, 'range': [0.000000001, 1000]},
        'prior_sd': {'kind': 'number', 'default': 1.5, 'range': [0.01, 5]},
        'discount_rate': {'kind': 'number', 'default': 0.1, 'range': [0, 1]},
        'keep_features': {'kind': 'list', 'default': [], 'defines': true},
        'retrain_days': {'kind': 'integer', 'default': 30, 'range': [1, 36500]},
        'retrain': {'kind': 'flag', 'default': false},
        'device': {'kind': 'text', 'default': 'auto', 'choices': ['auto', 'cpu', 'cuda']},
        'contact_capacity': {'kind': 'integer', 'default': 100, 'range': [0, 1000000000]},
        'holdout_share': {'kind': 'number', 'default': 0.1, 'range': [0, 0.9]},
        'save_rate': {'kind': 'number', 'default': 0.1, 'range': [0.001, 1]},
        'saved_horizons': {'kind': 'number', 'default': 1, 'range': [0.01, 1000]},
        'contact_cost': {'kind': 'number', 'default': 0, 'range': [0, 1000000000]},
        'cooldown_days': {'kind': 'integer', 'default': none, 'range': [0, 3650]},
        'mark_sent': {'kind': 'list', 'default': [], 'holds_dates': true},
        'accept_collapse': {'kind': 'flag', 'default': false},
        'publish_dir': {'kind': 'text', 'default': 'churn_results/' ~ target.name},
        'simulated': {'kind': 'flag', 'default': false},
    }) }}
{% endmacro %}


{#- The checked value of a setting. -#}
{% macro setting(name) %}
    {% set spec = churnhouse.setting_specs()[name] %}
    {% set given = var('churn_' ~ name, none) %}
    {% if given is not none and given != '' %}
        {{ return(churnhouse.checked_setting(name, given, spec)) }}
    {% elif name == 'history_days' %}
        {{ return(6 * churnhouse.setting('horizon_days')) }}
    {% elif name == 'cooldown_days' %}
        {{ return(churnhouse.setting('horizon_days')) }}
    {% endif %}
    {{ return(spec.default) }}
{% endmacro %}


{#- G. Its default depends on the kind of business. -#}
{% macro gap_days(has_subscriptions) %}
    {% set given = churnhouse.setting('gap_days') %}
    {% if given == 0 and not has_subscriptions %}
        {{ churnhouse.fail('gap_days is 0, so nobody would ever be at risk. Without subscriptions it must be at least 1.') }}
    {% endif %}
    {% set default = 30 if has_subscriptions else churnhouse.setting('horizon_days') %}
    {{ return(default if given is none else given) }}
{% endmacro %}


{% macro checked_setting(name, given, spec) %}
    {% set text = given | string | trim %}
    {% set found = name ~ ' is ' ~ text ~ ', but ' %}

    {% if spec.kind == 'integer' %}
        {% set low, high = spec.range %}
        {% if not modules.re.fullmatch('[0-9]+', text) or not low <= text | int <= high %}
            {{ churnhouse.fail(found ~ 'it must be a whole number from ' ~ low ~ ' to ' ~ high ~ '.') }}
        {% endif %}
        {{ return(text | int) }}

    {% elif spec.kind == 'number' %}
        {% set low, high = spec.range %}
        {% if not low <= text | float(-1) <= high %}
            {{ churnhouse.fail(found ~ 'it must be a number from ' ~ low ~ ' to ' ~ high ~ '.') }}
        {% endif %}
        {{ return(text | float) }}

    {% elif spec.kind == 'flag' %}
        {% if text | lower not in ['true', 'false'] %}
            {{ churnhouse.fail(found ~ 'it must be true or false.') }}
        {% endif %}
        {{ return(text | lower == 'true') }}

    {% elif spec.kind == 'date' %}
        {% if churnhouse.day_from_text(text) is none %}
            {{ churnhouse.fail(found ~ 'it must be a date such as 2024-06-30.') }}
        {% endif %}
        {{ return(churnhouse.day_from_text(text)) }}
    {% endif %}

    {% set is_list = given is sequence and given is not string %}
    {% if given is mapping or (is_list and spec.kind == 'text') %}
        {{ churnhouse.fail(found ~ 'it must be ' ~ ('a list.' if spec.kind == 'list' else 'one value.')) }}
    {% endif %}
    {% set values = (given if is_list else [text]) | map('string') | unique(true) | list %}
    {% for value in values if spec.choices and value not in spec.choices %}
        {{ churnhouse.fail(name ~ ' cannot be ' ~ value ~ '. ' ~ churnhouse.suggest(value, spec.choices)) }}
    {% endfor %}
    {% if spec.holds_dates %}
        {% set days = [] %}
        {% for value in values %}{% do days.append(churnhouse.checked_setting(name, value, {'kind': 'date'})) %}{% endfor %}
        {{ return(days) }}
    {% endif %}
    {{ return(values if spec.kind == 'list' else text) }}
{% endmacro %}


{#- The day number of YYYY-MM-DD, or none if there is no such date. -#}
{% macro day_from_text(text) %}
    {% set match = modules.re.fullmatch('([12][0-9]{3})-(0[1-9]|1[0-2])-([0-3][0-9])', text) %}
    {% if not match %}{{ return(none) }}{% endif %}
    {% set year, month, day = match.groups() | map('int') | list %}
    {% set date = modules.datetime.date(year, month, 1) + modules.datetime.timedelta(day - 1) %}
    {{ return((date - modules.datetime.date(1970, 1, 1)).days if date.month == month else none) }}
{% endmacro %}


{#- Must equal the Python package's version: the two halves are released together. -#}
{% macro package_version() %}{{ return('0.1.0') }}{% endmacro %}
