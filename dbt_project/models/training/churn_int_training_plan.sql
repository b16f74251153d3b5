-- One row: whether this run trains, and what the Python models need to know if it does.
-- All families train together, so that they are judged on the same held-out rows.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set leaks = churnhouse.own('churn_int_leaks') %}
{% set wanted = churnhouse.wanted_models(run) %}
{% set families = {} %}
{% for name in wanted %}{% do families.update({name: churnhouse.model_families()[name]}) %}{% endfor %}
{% set stored = churnhouse.stored('churn_int_fits') %}

{% set found = run_query('select * from ' ~ leaks ~ ' where is_left_out order by 1') if execute else [] %}
{% set left_out = found | map(attribute='feature') | list %}
{% set growing = found | selectattr('evidence') | map(attribute='feature') | list %}
{% set layout = [wanted, left_out, run.horizon, run.has_amounts, run.has_dated_attributes] %}
{% for name in ['customers', 'terms', 'lifetime_rows'] %}
    {% for column in churnhouse.further_columns(churnhouse.own('churn_int_' ~ name)) %}
        {% do layout.append([column.name, column.kind]) %}
    {% endfor %}
{% endfor %}

with plan as (
    select
        *,
        {{ churnhouse.device() }} as device,
        {{ churnhouse.format_of('churn_int_fits') }} as format_version,
        '{{ local_md5(tojson(layout))[:16] }}' as columns_hash,
        {{ churnhouse.text(tojson(families)) }} as models,
        {{ churnhouse.text(tojson(growing)) }} as growing,
        {{ churnhouse.text(tojson(churnhouse.features_from(left_out))) }} as left_out
    from {{ churnhouse.own('churn_int_timeline') }}
)

select
    plan.*,
    {% if stored and not churnhouse.setting('retrain') %}
        (
            select count(distinct fits.model_name) < {{ wanted | length }}
            from {{ stored }} as fits
            where
                {{ churnhouse.is_valid_fit() }}
                and fits.trained_through_day > plan.as_of - {{ churnhouse.setting('retrain_days') }}
        ) as is_due
    {% else %}
        {{ wanted | length > 0 }} as is_due
    {% endif %}
from plan
