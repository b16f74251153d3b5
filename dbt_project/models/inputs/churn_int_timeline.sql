-- The row of churn_int_span, once the data is known to be within limits and not to have collapsed.
-- Nothing that lasts, or is published, is built before this.
{{ churnhouse.internal() }}
{% set span = churnhouse.own('churn_int_span') %}
{% set collapses = churnhouse.own('churn_int_collapses') %}
{% do churnhouse.check_limits(span) %}

{% for found in (run_query('select input, evidence from ' ~ collapses ~ ' order by 1, 2') if execute else [])
    if not churnhouse.setting('accept_collapse') %}
    {% do churnhouse.fail(found.input ~ ' has collapsed since the last published run: ' ~ found.evidence
        ~ '. Nothing was published, and the earlier results stand. Check the job that fills it. If the data is '
        ~ 'right, run once with --set accept_collapse=true (in dbt, churn_accept_collapse: true).') %}
{% endfor %}

select * from {{ span }}
