-- One row: the checked settings that Python models need, since they cannot see vars.
{{ churnhouse.internal() }}
{% set given = [] %}
{% for name in churnhouse.input_specs() if churnhouse.input_relation(name) %}
    {% do given.append(name) %}
{% endfor %}
{% if execute %}
    {% do churnhouse.check_setting_names() %}
    {% do churnhouse.check_inputs(given) %}
    {% do churnhouse.check_plugin() %}
    {% do churnhouse.check_state() %}
{% endif %}

{% set gap = churnhouse.gap_days('subscriptions' in given) if execute else 0 %}
{% set definition = {'inputs': given | reject('in', ['campaigns', 'do_not_contact']) | list} %}
{% for name, spec in churnhouse.setting_specs().items() if spec.defines %}
    {% set value = gap if name == 'gap_days' else churnhouse.setting(name) %}
    {% do definition.update({name: value | sort if spec.kind == 'list' else value}) %}
{% endfor %}
{% set label_rule = [
    'labels' in given, 'subscriptions' in given, definition.horizon_days, gap, definition.timezone,
    definition.active_event_types, definition.non_churn_reasons
] %}

select
    {{ churnhouse.setting('horizon_days') }} as horizon,
    {{ gap }} as gap,
    {{ churnhouse.setting('history_days') }} as history,
    {% for name in churnhouse.input_specs() %}
        {{ name in given }} as has_{{ name }},
    {% endfor %}
    '{{ local_md5(tojson(definition, sort_keys=true))[:16] }}' as definition_hash,
    '{{ local_md5(tojson(label_rule))[:16] }}' as label_rule_hash,
    {{ churnhouse.text(churnhouse.setting('publish_dir')) }} as publish_dir
