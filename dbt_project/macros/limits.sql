{#- Refuses data so wide that a table would fill the disk. docs/operations.md states the limits. -#}
{% macro check_limits(span) %}
    {% set totals = churnhouse.own('churn_int_event_totals') %}
    {% set holders = [] %}
    {% for name in ['customer_rows', 'subscription_rows', 'lifetime_rows'] %}
        {% do holders.append(churnhouse.own('churn_int_' ~ name)) %}
    {% endfor %}
    {% if not execute %}{{ return('') }}{% endif %}

    {% set first_day, as_of = run_query('select first_day, as_of from ' ~ span)[0] %}
    {% set days = as_of - first_day + 1 %}
    {% if days > 36525 %}
        {{ churnhouse.fail('The data runs from ' ~ churnhouse.day_as_text(first_day) ~ ' to ' ~ churnhouse.day_as_text(as_of)
            ~ ', and the limit is 100 years. Correct or leave out the rows with impossible dates.') }}
    {% endif %}

    {% set types = run_query('select count(distinct event_type) from ' ~ totals)[0][0] %}
    {% if types > 10000 %}
        {{ churnhouse.fail('event_type has ' ~ types ~ ' different values, and the limit is 10000. '
            ~ 'If it holds ids or addresses, map them to a few kinds first.') }}
    {% endif %}

    {% set segments = [1] %}
    {% for relation in holders if churnhouse.setting('segments') %}
        {% for column in churnhouse.describe(relation) if column.name.split(':', 1)[-1] in churnhouse.column_setting('segments') %}
            {% set values = run_query('select count(distinct ' ~ churnhouse.identifier(column.name) ~ ') from ' ~ relation)[0][0] %}
            {% do segments.append(values) %}
            {% if segments | sum > 5000 %}
                {{ churnhouse.fail('segments names ' ~ column.name.split(':', 1)[-1] ~ ', which has ' ~ values ~ ' different '
                    ~ 'values. The limit is 5000 segments in all. Group its values, or leave it out.') }}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% set period = churnhouse.setting('period') %}
    {% set periods = (days / {'day': 1, 'week': 7, 'month': 30, 'quarter': 91, 'year': 365}[period]) | int %}
    {% if segments | sum * periods * periods / 2 > 200000000 %}
        {{ churnhouse.fail(segments | sum ~ ' segment(s) over ' ~ periods ~ ' ' ~ period ~ 's would give churn_cohorts over '
            ~ '200 million rows, which is the limit. Choose a longer period, or fewer segments.') }}
    {% endif %}
{% endmacro %}
