{#- How models are built, and the facts that they all share. -#}

{#- The contract stops a run whose columns or types differ from those in the folder's YAML file. -#}
{% macro public_table() %}
    {{- config(materialized='table', contract={'enforced': true}) -}}
{% endmacro %}


{% macro internal(materialized='table') %}
    {{- config(materialized=materialized, schema='churn_internal') -}}
{% endmacro %}


{#- One of this package's models. A plain ref() would prefer a host's model of the same name. -#}
{% macro own(name) %}
    {{ return(ref('churnhouse', name)) }}
{% endmacro %}


{#- The row of churn_int_timeline as a dict, so that models can branch on the kind of business
    and filter on constants. While dbt parses, every value is 0: a model must name the models it
    reads outside any branch. -#}
{% macro timeline() %}
    {% set relation = churnhouse.own('churn_int_timeline') %}
    {% set names = ['as_of', 'first_day', 'first_event_day', 'horizon', 'gap', 'label_days',
        'history', 'snapshots', 'has_events', 'has_subscriptions', 'has_customers', 'has_labels', 'has_lifetimes',
        'has_amounts', 'has_revenue', 'has_dated_attributes'] %}
    {% set row = run_query('select ' ~ names | join(', ') ~ ' from ' ~ relation)[0] if execute else {} %}
    {% set facts = {} %}
    {% for name in names %}
        {% do facts.update({name: (row[name] or 0) | int}) %}
    {% endfor %}
    {{ return(facts) }}
{% endmacro %}


{#- What is published to the serving file. -#}
{% macro public_tables() %}
    {{ return([
        'churn_activity', 'churn_calibration', 'churn_campaign_results', 'churn_clusters',
        'churn_cohorts', 'churn_contact_list', 'churn_customer_survival', 'churn_data_quality',
        'churn_drift', 'churn_drivers', 'churn_forecast', 'churn_hazard_ratios',
        'churn_inactivity_curve', 'churn_inactivity_pivot', 'churn_live_accuracy',
        'churn_model_metrics', 'churn_models', 'churn_patterns', 'churn_predictions', 'churn_rates',
        'churn_revenue_movements', 'churn_score_history', 'churn_score_reasons', 'churn_scores',
        'churn_spells', 'churn_summary', 'churn_survival_curves',
    ]) }}
{% endmacro %}
