{#- The model families that this run should have a fit of. -#}
{% macro wanted_models() %}
    {{ return((['recency'] + churnhouse.setting('models')) | unique | list) }}
{% endmacro %}


{#- The layout of a stored fit and of the features that it reads. Raising it retrains. -#}
{% macro fit_format() %}{{ return(1) }}{% endmacro %}


{#- True where `fits` may score under `plan`: it was trained for the same definition and columns,
    and on no data later than as_of. -#}
{% macro is_valid_fit() -%}
    fits.format_version = plan.format_version
    and fits.definition_hash = plan.definition_hash
    and fits.columns_hash = plan.columns_hash
    and fits.trained_through_day <= plan.as_of
{%- endmacro %}


{#- The features of churn_int_snapshots that are computed from the given "input:column"s. -#}
{% macro features_from(columns) %}
    {% set derived = {
        'subscriptions:renews_at': ['term_days', 'days_to_renewal', 'is_renewal_due'],
        'subscriptions:monthly_amount': ['monthly_amount', 'highest_amount', 'amount_change'],
        'subscriptions:plan': ['plan'],
        'subscriptions:auto_renew': ['auto_renew'],
    } %}
    {% set features = [] %}
    {% for column in columns %}
        {% do features.extend(derived.get(column, [column])) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}
