{#- The times ahead at which churn_int_curves holds a value. Between them a curve is straight. -#}
{% macro curve_times(run) %}
    {% set times = [] %}
    {% for horizons in ([0, 1] if run.has_lifetimes else [0, 0.5, 1]) + range(2, 13) | list + [15, 18, 24, 30, 36] %}
        {% do times.append(horizons * (run.horizon or 1)) %}
    {% endfor %}
    {{ return(times) }}
{% endmacro %}


{% macro list_of_doubles(numbers) -%}
    {%- set values = [] -%}
    {%- for number in numbers %}{% do values.append('cast(' ~ number ~ ' as double)') %}{% endfor -%}
    {{ churnhouse.list_of(values) }}
{%- endmacro %}
