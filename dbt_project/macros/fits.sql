{#- Every model, and the family (a Python model in models/training) that trains it. -#}
{% macro model_families() %}
    {{ return({
        'recency': 'recency', 'logistic': 'logistic', 'xgboost': 'xgboost', 'bla': 'bla', 'cnn': 'cnn',
        'forest': 'forest', 'hybrid_forest': 'forest', 'blend': 'blend',
        'dnn': 'comparison', 'random_forest': 'comparison', 'naive_bayes': 'comparison',
        'svm': 'comparison', 'deep_cnn': 'comparison', 'lstm': 'comparison', 'igms': 'comparison',
        'msmp': 'comparison', 'igmp': 'comparison', 'igms_ad': 'comparison',
        'igms_as': 'comparison', 'igms_ds': 'comparison',
    }) }}
{% endmacro %}


{% macro survival_models() %}{{ return(['forest', 'hybrid_forest']) }}{% endmacro %}


{% macro blended_models() %}{{ return(['bla', 'xgboost', 'logistic', 'forest']) }}{% endmacro %}


{#- The models that this run should have a fit of. -#}
{% macro wanted_models(run) %}
    {% set named = churnhouse.setting('models') | reject('in', [] if run.has_events else ['cnn']) | list %}
    {% set suited = named | select('in', churnhouse.survival_models()) if run.has_lifetimes else ['recency'] + named %}
    {{ return(suited | unique | sort) }}
{% endmacro %}


{% macro has_sequence_model(run) %}
    {% for name in churnhouse.wanted_models(run) %}
        {% if churnhouse.model_families()[name] in ['bla', 'comparison'] %}{{ return(true) }}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{#- The id of today's fit for which `condition` holds, or an empty string. -#}
{% macro current_fit(condition) %}
    {% set fits = churnhouse.own('churn_int_current_fits') %}
    {% set found = run_query('select model_id from ' ~ fits ~ ' where ' ~ condition) if execute else [] %}
    {{ return(found[0].model_id if found else '') }}
{% endmacro %}


{#- Today's fits, by name. -#}
{% macro current_fits() %}
    {% set fits = churnhouse.own('churn_int_current_fits') %}
    {{ return(run_query('select model_name, model_id from ' ~ fits ~ ' order by 1') if execute else []) }}
{% endmacro %}


{% macro device() %}{{ return(churnhouse.text(churnhouse.setting('device'))) }}{% endmacro %}


{#- The scores of each row of `inputs` (shaped like churn_int_model_inputs) by each of `fits` but the
    blend, and its reasons by the fit `explained`. Fits have a model_name and a model_id. -#}
{% macro assessments(inputs, fits, explained='') %}
    {% set members = fits | rejectattr('model_name', 'eq', 'blend') | list %}
    with assessed as {{ churnhouse.once() }} (
        select
            inputs.customer_id,
            inputs.snapshot_day,
            churn_assess(
                '{{ members | map(attribute="model_id") | join(",") }};{{ explained }}',
                {{ churnhouse.whole_row('inputs') }}, {{ churnhouse.device() }}
            ) as result
        from {{ inputs }} as inputs
        where {{ members | length > 0 }}
    )

    select
        customer_id,
        snapshot_day,
        {% for fit in members -%}
        {{ churnhouse.item_at("result['scores']", loop.index) }} as {{ fit.model_name }},
        {% endfor -%}
        result['reasons'] as reasons
    from assessed
{% endmacro %}


{#- A row for each of `fits` and each row of their `assessments`. The blend reads the others' scores. -#}
{% macro predictions(assessments, fits) %}
    {% set device = churnhouse.device() %}
    with members as (select {{ churnhouse.all_but('assessed', 'reasons') }} from {{ assessments }} as assessed),

    blended as {{ churnhouse.once() }} (
        select
            {% for fit in fits if fit.model_name == 'blend' -%}
            churn_predict('{{ fit.model_id }}', {{ churnhouse.whole_row('members') }}, {{ device }}) as blend,
            {% endfor -%}
            members.*
        from members
    )

    {% set scores = [] %}
    {% for fit in fits or [{'model_name': 'null'}] %}
        {% do scores.append(churnhouse.struct({
            'model_name': churnhouse.text(fit.model_name), 'model_id': churnhouse.text(fit.model_id or ''),
            'probability': 'cast(' ~ fit.model_name ~ ' as double)',
        })) %}
    {% endfor %}
    select customer_id, snapshot_day, score.*
    from (
        select customer_id, snapshot_day, {{ churnhouse.each_element(churnhouse.list_of(scores)) }} as score
        from blended
        where {{ fits | length > 0 }}
    ) as spread
{% endmacro %}


{#- The entries of a list column of `fits`, as rows with the fit's model_name and model_id. -#}
{% macro entries(fits, list, id='model_id') %}
    select model_name, model_id, entry.*
    from (
        select model_name, {{ id }} as model_id, {{ churnhouse.each_element(list) }} as entry
        from {{ fits }}
    ) as unnested
{% endmacro %}


{#- True where `fits` may score under `plan`: it was trained for the same definition and columns,
    and on no data later than as_of. -#}
{% macro is_valid_fit() -%}
    fits.status != 'pruned'
    and fits.format_version = plan.format_version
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


{#- The fits of the newest valid generation that was not rejected; or of the one that has `pinned`. -#}
{% macro latest_generation(stored, columns, pinned=none) %}
    select {{ columns }}
    from {{ stored }} as chosen
    where chosen.status != 'failed' and chosen.generation = (
        select fits.generation
        from {{ stored }} as fits
        inner join {{ churnhouse.own('churn_int_training_plan') }} as plan on {{ churnhouse.is_valid_fit() }}
        where {{ "fits.status != 'failed' and fits.model_id = " ~ churnhouse.text(pinned) if pinned else "fits.status = 'trained'" }}
        order by fits.trained_through_day desc, fits.trained_at desc
        limit 1
    )
{% endmacro %}
