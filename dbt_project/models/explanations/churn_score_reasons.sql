-- depends_on: {{ churnhouse.own('churn_int_events') }}
{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set snapshots = churnhouse.own('churn_int_snapshots') %}
{% set sample = churnhouse.own('churn_int_typical_inputs') %}
{% set wordings = churnhouse.reason_wordings(run, snapshots) %}

with typical as (
    select
        {% for column in churnhouse.describe(snapshots) if execute and column.name != 'snapshot_day' %}
            {% set name = churnhouse.identifier(column.name) %}
            {% if column.kind in ['integer', 'number'] %}
                percentile_disc(0.5) within group (order by {{ name }}) as {{ name }},
            {% elif column.name != 'customer_id' %}
                (
                    select counted.{{ name }} from {{ sample }} as counted
                    group by counted.{{ name }}
                    order by count(*) desc, counted.{{ name }} asc nulls last
                    limit 1
                ) as {{ name }},
            {% endif %}
        {% endfor %}
        count(*) as customers
    from {{ sample }}
)

select
    reasons.customer_id,
    {{ churnhouse.date_of('reasons.snapshot_day') }} as as_of_date,
    reasons.reason_rank,
    reasons.topic as feature,
    {% for part in ['value', 'typical_value', 'reason'] %}
        case
            {% for wording in wordings %}
                when {{ wording.when }} then {{ wording[part] }}
            {% endfor %}
        end as {{ part }},
    {% endfor %}
    reasons.contribution
from {{ churnhouse.own('churn_int_reasons') }} as reasons
inner join {{ snapshots }} as own
    on reasons.customer_id = own.customer_id and reasons.snapshot_day = own.snapshot_day
left join {{ churnhouse.own('churn_int_event_type_reasons') }} as types
    on
        reasons.customer_id = types.customer_id and reasons.snapshot_day = types.snapshot_day
        and reasons.topic = types.topic
cross join typical
