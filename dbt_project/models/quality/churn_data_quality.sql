{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set customers = churnhouse.own('churn_int_customers') %}
{% set spells = churnhouse.own('churn_int_spells') %}
{% set daily = churnhouse.own('churn_int_daily_activity') %}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set given = churnhouse.own('churn_int_given_labels') %}
{% set events = churnhouse.own('churn_int_events') %}

with findings as (
    select * from {{ churnhouse.own('churn_int_row_findings') }}
    union all
    select * from {{ churnhouse.own('churn_int_time_findings') }}

    {% for check, input, relation, known, applies in [
        ('unknown_customer', 'events', daily, customers, run.has_customers),
        ('unknown_customer', 'subscriptions', terms, customers, run.has_customers),
        ('no_subscription', 'events', daily, terms, run.has_subscriptions),
        ('no_history', 'labels', given, spells, run.has_labels),
    ] if applies %}
        union all
        select
            '{{ check }}' as check_name,
            '{{ input }}' as input,
            'customer_id' as column_name,
            count(distinct seen.customer_id) as row_count,
            'customer ' || min(seen.customer_id) as example
        from {{ relation }} as seen
        anti join {{ known }} as known on seen.customer_id = known.customer_id
    {% endfor %}

    {% for name, input, relation, column in [
        ('active_event_types', 'events', events, 'event_type'),
        ('non_churn_reasons', 'subscriptions', terms, 'end_reason'),
    ] %}
        {% for value in churnhouse.setting(name) %}
            union all
            select
                'value_never_seen' as check_name,
                '{{ input }}' as input,
                '{{ column }}' as column_name,
                1 as row_count,
                '{{ name }}: ' || {{ churnhouse.text(value) }} as example
            where not exists (select 1 from {{ relation }} as seen where seen.{{ column }} = {{ churnhouse.text(value) }})
        {% endfor %}
    {% endfor %}

    union all
    select
        case
            when not is_left_out then 'kept_column'
            when evidence is null then 'unvouched_column'
            else 'leaking_column'
        end as check_name,
        split_part(feature, ':', 1) as input,
        substr(feature, instr(feature, ':') + 1) as column_name,
        row_count,
        coalesce(evidence, 'nothing tells when it was measured')
        || case
            when feature = 'subscriptions:monthly_amount' then '; if it is overwritten, the revenue table is wrong too'
            else ''
        end as example
    from {{ churnhouse.own('churn_int_leaks') }}
    where is_left_out or evidence is not null

    union all
    select
        'nothing_to_score' as check_name,
        'labels' as input,
        'churned' as column_name,
        count(*) as row_count,
        'customer ' || min(customer_id) as example
    from {{ given }}
    having not bool_or(is_scored)

    union all
    select
        'simulated_data' as check_name,
        'events' as input,
        'customer_id' as column_name,
        count(distinct customer_id) as row_count,
        'customer ' || min(customer_id) as example
    from {{ spells }}
    where {{ churnhouse.setting('simulated') }}
),

checks (check_name, severity, action_taken) as (
    values
    {% for name, (severity, action) in churnhouse.quality_checks().items() %}
        ('{{ name }}', '{{ severity }}', {{ churnhouse.text(action) }}){{ ',' if not loop.last }}
    {% endfor %}
)

select
    findings.check_name,
    findings.input,
    findings.column_name,
    checks.severity,
    cast(sum(findings.row_count) as bigint) as row_count,
    max(findings.example) as example,
    checks.action_taken
from findings
left join checks on findings.check_name = checks.check_name
where findings.row_count > 0
group by findings.check_name, findings.input, findings.column_name, checks.severity, checks.action_taken
