-- One row per model that this run tried to train, whether or not it could.
{{ churnhouse.internal('view') }}

{% for family in churnhouse.model_families().values() | unique %}
    select * from {{ churnhouse.own('churn_int_' ~ family ~ '_fit') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
