-- One row per model family that this run tried to train, whether or not it could.
{{ churnhouse.internal('view') }}

{% for family in ['recency', 'bla'] %}
    select * from {{ churnhouse.own('churn_int_' ~ family ~ '_fit') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
