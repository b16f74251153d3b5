-- One row per column that gives away the outcome, as "input:column". Every column of a
-- lifetimes table is here, with no evidence unless it grows with the duration.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set values = churnhouse.own('churn_int_leak_values') %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{% set kept = [] %}
{% for key in churnhouse.column_setting('keep_features') %}
    {% do kept.extend(['customers:' ~ key, 'subscriptions:' ~ key, 'lifetimes:' ~ key]) %}
{% endfor %}

with signs as (
    {% for sign in [
        churnhouse.reveals_fate(values, run),
        churnhouse.follows_totals(values, churnhouse.own('churn_int_leak_subjects')),
        churnhouse.dated_later(values),
        churnhouse.renewal_overwritten(churnhouse.own('churn_int_terms'), churnhouse.own('churn_int_spells'), run),
    ] + churnhouse.unvouched_columns(lifetimes) %}
        select * from ({{ sign }}) as sign_{{ loop.index }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    feature,
    max(row_count) as row_count,
    max(evidence) as evidence,
    not {{ churnhouse.is_one_of('feature', kept) }} as is_left_out
from signs
group by feature
