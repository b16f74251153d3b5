-- One row: whether this run trains, and what the Python models need to know if it does.
-- All families train together, so that they are judged on the same held-out rows.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set leaks = churnhouse.own('churn_int_leaks') %}
{% set wanted = churnhouse.wanted_models() %}
{#- The stored fits lie downstream of this model, so ref() would make a cycle. #}
{% set stored = adapter.get_relation(this.database, this.schema, 'churn_int_fits') %}

{% set left_out = run_query(
    'select feature from ' ~ leaks ~ ' where is_left_out order by 1'
).columns[0].values() | list if execute else [] %}
{% set columns = churnhouse.further_columns(churnhouse.own('churn_int_customers'))
    + churnhouse.further_columns(churnhouse.own('churn_int_terms')) %}

with plan as (
    select
        *,
        {{ churnhouse.fit_format() }} as format_version,
        '{{ local_md5(tojson([columns, left_out, run.has_amounts, run.has_dated_attributes]))[:16] }}' as columns_hash,
        {{ churnhouse.text(tojson(wanted)) }} as models,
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
                and {{ churnhouse.is_one_of('fits.model_name', wanted) }}
                and fits.trained_through_day > plan.as_of - {{ churnhouse.setting('retrain_days') }}
        ) as is_due
    {% else %}
        true as is_due
    {% endif %}
from plan
