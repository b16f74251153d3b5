{#- How each topic of churn_int_reasons is worded. A sentence states a fact beside what is typical,
    and claims no cause. The first wording whose topic and condition hold, and whose sentence has
    all its values, is used. `own` is the customer's snapshot and `typical` the median one. -#}
{% macro reason_wordings(run, snapshots) %}
    {% set found = [] %}
    {% set lately = 'in the last ' ~ run.horizon ~ ' days' %}
    {% set add, compare, days = churnhouse.add_wording, churnhouse.add_comparison, churnhouse.days_text %}
    {% set number = churnhouse.number_text %}
    {% set value, typical = {'slot': 'value'}, {'slot': 'typical'} %}
    {% if run.has_events %}
        {% set silence = ['No ' ~ churnhouse.activity_noun() ~ ' for ', {'sql': days('own.days_silent')}] %}
        {% do add(found, 'recent_activity', number('own.days_silent'), number('round(own.usual_gap)'),
            silence + ['; usually every ', {'sql': "case when round(own.usual_gap) = 1 then 'day' else " ~ number('round(own.usual_gap)') ~ ' end'}], 'own.days_silent > round(own.usual_gap) + 1') %}
        {% do compare(found, 'recent_activity', 'days_silent', silence + [', after a single active day'],
            'own.usual_gap is null and own.days_silent > 0') %}
        {% do compare(found, 'recent_activity', 'active_days_' ~ run.horizon ~ 'd',
            ['Active on ', value, ' of the last ' ~ run.horizon ~ ' days; typically ', typical],
            'own.active_days_' ~ run.horizon ~ 'd != typical.active_days_' ~ run.horizon ~ 'd') %}
        {% do compare(found, 'recent_activity', 'days_silent', silence + ['; typically ', typical],
            'own.days_silent > typical.days_silent') %}
        {% do compare(found, 'recent_activity', 'events_' ~ run.horizon ~ 'd', [value, ' events ' ~ lately ~ '; typically ', typical],
            'own.events_' ~ run.horizon ~ 'd != typical.events_' ~ run.horizon ~ 'd') %}
        {% do compare(found, 'recent_activity', 'days_silent',
            ['The timing of activity ' ~ lately ~ ' is like that of leavers'], 'own.days_silent is not null') %}
        {% do add(found, 'frequency', number('round(own.usual_gap)'), number('round(typical.usual_gap)'),
            ['Comes about every ', {'sql': days('own.usual_gap')}, '; typically every ', typical],
            'own.usual_gap > 1.25 * typical.usual_gap + 0.5') %}
        {% do compare(found, 'frequency', 'active_days_ever',
            ['Active on ', {'sql': days('own.active_days_ever')}, ' in all; typically ', typical]) %}
        {% for topic in ['recent_activity', 'frequency', 'spend'] %}
            {% do add(found, topic, 'null', 'null', ['No activity on record'], 'own.days_silent is null') %}
        {% endfor %}
    {% endif %}
    {% if run.has_amounts %}
        {% do compare(found, 'spend', 'amount_per_horizon', ['Spends ', value, ' in ' ~ run.horizon ~ ' days on average; typically ', typical]) %}
    {% endif %}
    {% do compare(found, 'tenure', 'tenure_days', ['A customer for ', {'sql': days('own.tenure_days')}, '; typically ', typical]) %}

    {% if run.has_subscriptions %}
        {% do compare(found, 'renewal', 'days_to_renewal', ['Renewal is due in ', {'sql': days('own.days_to_renewal')}], 'own.days_to_renewal > 0') %}
        {% do compare(found, 'renewal', 'days_to_renewal', ['Renewal was due ', {'sql': days('-own.days_to_renewal')}, ' ago'], 'own.days_to_renewal < 0') %}
        {% do compare(found, 'renewal', 'days_to_renewal', ['Renewal is due today'], 'own.days_to_renewal = 0') %}
        {% do compare(found, 'renewal', 'days_into_term', [{'sql': days('own.days_into_term')}, ' into the current term; typically ', typical]) %}
        {% do compare(found, 'notice', 'days_since_notice', ['Gave notice ', {'sql': days('own.days_since_notice')}, ' ago']) %}
        {% do compare(found, 'notice', 'notices', ['Has never given notice']) %}
        {% do add(found, 'auto_renew', 'cast(own.auto_renew as string)', 'cast(typical.auto_renew as string)',
            ['Automatic renewal is ', {'sql': "case own.auto_renew when true then 'on' when false then 'off' else 'not recorded' end"}]) %}
        {% set price = number('own.monthly_amount') %}
        {% do compare(found, 'plan', 'monthly_amount', ['Pays ', value, ' a month, changed from ',
            {'sql': number('own.monthly_amount - own.amount_change')}], 'own.amount_change != 0') %}
        {% do add(found, 'plan', 'own.plan', 'typical.plan', ['On the plan ', value, {'sql': "coalesce(', at ' || " ~ price ~ " || ' a month', '')"}]) %}
        {% do compare(found, 'plan', 'monthly_amount', ['Pays ', value, ' a month; typically ', typical]) %}
        {% do compare(found, 'earlier_gaps', 'spell_number', ['Has left and come back: this is subscription ', value], 'own.spell_number > 1') %}
        {% do compare(found, 'earlier_gaps', 'days_between_terms', ['The last renewal came ', {'sql': days('own.days_between_terms')}, ' late'], 'own.days_between_terms > 0') %}
        {% do compare(found, 'earlier_gaps', 'share_of_days_covered',
            ['Subscribed on ', {'sql': number('round(100 * own.share_of_days_covered)')}, '% of the days since joining']) %}
    {% endif %}

    {% for column in churnhouse.further_columns(snapshots) %}
        {% set measure = modules.re.fullmatch('(events:(.*))_' ~ run.horizon ~ 'd', column.name, modules.re.S) %}
        {% if measure %}
            {% do compare(found, measure[1], column.name, [measure[2] ~ ' adds up to ', value, ' ' ~ lately ~ '; typically ', typical]) %}
        {% elif column.kind in ['integer', 'number'] and not column.name.startswith('events:') %}
            {#- Whole numbers were cast to doubles on the way in, so an integer is the days since a date. #}
            {% set is_date = column.kind == 'integer' %}
            {% do compare(found, column.name, column.name,
                [column.key ~ (' was ' if is_date else ' is '), value, (' days ago' if is_date else '') ~ '; typically ', typical]) %}
        {% elif not column.name.startswith('events:') %}
            {% do add(found, column.name, 'own.' ~ column.sql, 'typical.' ~ column.sql, [column.key ~ ' is ', value]) %}
        {% endif %}
    {% endfor %}

    {% set counted = [' ', {'sql': "types.event_type || case when types.events = 1 then ' event' else ' events' end"},
        ' in the last ', {'sql': days('types.days')}, '; on average ', typical] %}
    {% set events, mean = number('types.events'), number('round(types.mean_events, 1)') %}
    {% do add(found, none, events, mean, ['No'] + counted, 'types.events = 0') %}
    {% do add(found, none, events, mean, [value] + counted) %}
    {% set name = "substr(reasons.topic, instr(reasons.topic, ':') + 1)" %}
    {% do add(found, none, 'null', 'null', [{'sql': name}, ' is not recorded']) %}
    {{ return(found) }}
{% endmacro %}


{#- `parts` are text, {'sql': an expression}, or {'slot': 'value' or 'typical'}. -#}
{% macro add_wording(found, topic, value, typical, parts, condition='true') %}
    {% set slots = {'value': value, 'typical': 'coalesce(' ~ typical ~ ", 'not recorded')"} %}
    {% set pieces = [] %}
    {% for part in parts %}
        {% do pieces.append(churnhouse.text(part) if part is string else '(' ~ (part.sql or slots[part.slot]) ~ ')') %}
    {% endfor %}
    {% set sentence = pieces | join(' || ') %}
    {% do found.append({
        'when': ('reasons.topic = ' ~ churnhouse.text(topic) ~ ' and ' if topic else '')
            ~ condition ~ ' and (' ~ sentence ~ ') is not null',
        'value': 'cast(' ~ value ~ ' as string)', 'typical_value': 'cast(' ~ typical ~ ' as string)', 'reason': sentence,
    }) %}
{% endmacro %}


{#- A wording that sets one number of the customer's beside the typical one. -#}
{% macro add_comparison(found, topic, column, parts, condition='true') %}
    {% set name = churnhouse.identifier(column) %}
    {% do churnhouse.add_wording(found, topic,
        churnhouse.number_text('own.' ~ name), churnhouse.number_text('typical.' ~ name), parts, condition) %}
{% endmacro %}


{% macro days_text(value) -%}
    {{ churnhouse.number_text('round(' ~ value ~ ')') }} || case when round({{ value }}) = 1 then ' day' else ' days' end
{%- endmacro %}


{#- What an active day holds: the one type of event that counts, if there is only one. -#}
{% macro activity_noun() %}
    {% set types = run_query('select distinct event_type from ' ~ churnhouse.own('churn_int_events')
        ~ ' where ' ~ churnhouse.is_qualifying() ~ ' limit 2') if execute else [] %}
    {{ return(types[0][0] if types | length == 1 and types[0][0] != 'event' else 'activity') }}
{% endmacro %}
