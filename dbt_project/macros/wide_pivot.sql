{#- The inactivity pivot as people draw it: a row for each length of silence, and a column for
    each of the latest `periods` periods. `value` is customers or continuation_rate. -#}
{% macro wide_pivot(value='customers', segment_name='all', segment_value='all', periods=12) %}
    {% set pivot = churnhouse.own('churn_inactivity_pivot') %}
    {% set choices = ['customers', 'continuation_rate'] %}
    {% if value not in choices %}
        {{ churnhouse.fail('wide_pivot cannot show ' ~ value ~ '. ' ~ churnhouse.suggest(value, choices)) }}
    {% endif %}
    {% set starts = run_query(
        'select distinct period_start from ' ~ pivot ~ ' order by 1 desc limit ' ~ periods | int
    ).columns[0].values() if execute else [] %}

    select
        inactive_periods
        {%- for start in starts | reverse %},
        max(case when period_start = date '{{ start }}' then {{ value }} end) as {{ churnhouse.identifier(start | string) }}
        {%- endfor %}
    from {{ pivot }}
    where segment_name = {{ churnhouse.text(segment_name) }} and segment_value = {{ churnhouse.text(segment_value) }}
    group by inactive_periods
    order by inactive_periods
{% endmacro %}
