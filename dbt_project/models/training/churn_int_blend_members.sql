-- One row per new fit that the blend may draw on.
{{ churnhouse.internal('view') }}

{% for name in churnhouse.blended_models() %}
    select * from {{ churnhouse.own('churn_int_' ~ churnhouse.model_families()[name] ~ '_fit') }}
    where model_name = '{{ name }}' and status = 'trained'
    {{ 'union all' if not loop.last }}
{% endfor %}
