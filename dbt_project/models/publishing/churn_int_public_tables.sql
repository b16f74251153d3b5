-- One row per table to publish. It is built only when all of them are, and publishing waits for it.
{{ churnhouse.internal() }}
{% set fits = '(select model_id, model_name, is_champion, encoding, graph, gradient_graph, guide from '
    ~ churnhouse.own('churn_int_current_fits') ~ ')' %}

{% for name in churnhouse.public_tables() + ['churn_int_scored_inputs'] %}
    select
        '{{ name }}' as table_name,
        {{ churnhouse.text(churnhouse.own(name) | string) }} as relation
    union all
{% endfor %}
-- With the scored inputs, this is what `churnhouse sql` needs to score.
select
    'churn_int_fits' as table_name,
    {{ churnhouse.text(fits) }} as relation
