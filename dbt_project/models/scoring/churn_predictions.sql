{{ churnhouse.public_table() }}
{% set fits = churnhouse.own('churn_int_current_fits') %}
{% set current = run_query('select model_name, model_id from ' ~ fits ~ ' order by 1') if execute else [] %}

with inputs as (
    select inputs.*
    from {{ churnhouse.own('churn_int_model_inputs') }} as inputs
    inner join {{ churnhouse.own('churn_int_scored') }} as scored
        on inputs.customer_id = scored.customer_id and inputs.snapshot_day = scored.snapshot_day
),

scores as {{ churnhouse.once() }} (
    select
        {% for fit in current %}
            churn_predict(
                '{{ fit.model_id }}', {{ churnhouse.whole_row('inputs') }}, '{{ churnhouse.setting("device") }}'
            ) as {{ fit.model_name }},
        {% endfor %}
        inputs.customer_id,
        inputs.snapshot_day
    from inputs
)

{% for fit in current %}
    select
        customer_id,
        {{ churnhouse.date_of('snapshot_day') }} as as_of_date,
        '{{ fit.model_name }}' as model_name,
        '{{ fit.model_id }}' as model_id,
        {{ fit.model_name }} as churn_probability
    from scores
    {{ 'union all' if not loop.last }}
{% endfor %}
