-- One row per kind of trouble found in single rows of the inputs.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set events = churnhouse.own('churn_int_event_totals') %}
{% set subscriptions = churnhouse.own('churn_int_subscription_rows') %}
{% set customers = churnhouse.own('churn_int_customer_rows') %}
{% set labels = churnhouse.own('churn_int_label_rows') %}
{% set campaigns = churnhouse.own('churn_int_campaign_rows') %}
{% set today = churnhouse.today() if execute else 0 %}
{% set later = "'after_as_of'" if churnhouse.setting('as_of') is not none else "'stray_date'" %}

{% for input, relation, day, date_column, rows in [
    ('events', events, 'event_day', 'occurred_at', 'row_count'),
    ('subscriptions', subscriptions, 'started_at', 'started_at', 'row_count'),
    ('customers', customers, 'valid_from', 'valid_from', '1'),
    ('labels', labels, 'label_day', 'as_of_date', '1'),
    ('campaigns', campaigns, 'assigned_day', 'assigned_at', '1'),
] %}
    {% set place = "concat_ws(', ', 'customer ' || customer_id, " ~ churnhouse.day_text(day) ~ ", unreadable)" %}
    select
        case
            when {{ day }} > {{ run.as_of }}
                then
                    {%- if input == 'events' %}
                        case when {{ day }} = {{ today }} then 'after_as_of' else {{ later }} end
                    {%- else %} 'after_as_of'{% endif %}
            else coalesce(problem, 'stray_date')
        end as check_name,
        '{{ input }}' as input,
        case
            when {{ day }} > {{ run.as_of }} or coalesce(problem, 'stray_date') like '%_date' then '{{ date_column }}'
            when problem in ('end_before_start', 'unreadable_end') then 'ended_at'
            when problem in ('unreadable_label', 'conflicting_labels') then 'churned'
            when problem = 'unknown_split' then 'split'
            when problem in ('missing_arm', 'conflicting_arms') then 'arm'
            when problem = 'missing_campaign' then 'campaign_id'
            else '{{ "event_id" if input == "events" else "customer_id" }}'
        end as column_name,
        {{ rows }} as row_count,
        {{ "coalesce('event_id ' || repeated_id, " ~ place ~ ")" if input == 'events' else place }} as example
    from {{ relation }}
    where
        customer_id is not null and (
            problem is not null or {{ day }} > {{ run.as_of }}
            {{ 'or event_day < ' ~ run.first_event_day if input == 'events' }}
        )

    union all
    select
        'missing_id' as check_name,
        '{{ input }}' as input,
        'customer_id' as column_name,
        {{ rows }} as row_count,
        coalesce('a row dated ' || {{ churnhouse.day_text(day) }}, 'a row with no date') as example
    from {{ relation }}
    where customer_id is null and coalesce({{ day }} <= {{ run.as_of }}, true)

    union all
    select
        'unreadable_value' as check_name,
        '{{ input }}' as input,
        split_part(unreadable, ': ', 1) as column_name,
        {{ rows }} as row_count,
        {{ place }} as example
    from {{ relation }}
    where problem is null and unreadable is not null and coalesce({{ day }} <= {{ run.as_of }}, true)

    union all
{% endfor %}

select
    'repeated_row' as check_name,
    'subscriptions' as input,
    'customer_id' as column_name,
    row_count - 1 as row_count,
    'customer ' || customer_id as example
from {{ subscriptions }}
where problem is null and row_count > 1 and started_at <= {{ run.as_of }}

union all
select
    'negative_quantity' as check_name,
    'events' as input,
    'quantity' as column_name,
    negative_rows as row_count,
    'customer ' || customer_id as example
from {{ events }}
where problem is null and negative_rows > 0 and event_day <= {{ run.as_of }}

{% for input, relation, column, day in [
    ('subscriptions', subscriptions, 'ended_at', 'started_at'),
    ('subscriptions', subscriptions, 'renews_at', 'started_at'),
    ('subscriptions', subscriptions, 'cancelled_at', 'started_at'),
    ('customers', customers, 'signed_up_at', 'valid_from'),
] %}
    union all
    select
        'placeholder_date' as check_name,
        '{{ input }}' as input,
        '{{ column }}' as column_name,
        1 as row_count,
        'customer ' || customer_id || ', ' || {{ churnhouse.day_text(column) }} as example
    from {{ relation }}
    where
        problem is null and {{ column }} is not null and {{ churnhouse.real_day(column) }} is null
        and coalesce({{ day }} <= {{ run.as_of }}, true)
{% endfor %}

union all
select
    problem as check_name,
    'identities' as input,
    'alias_id' as column_name,
    1 as row_count,
    'alias ' || coalesce(alias_id, '(empty)') as example
from {{ churnhouse.own('churn_int_identities') }}
where problem is not null

union all
select
    coalesce(problem, case when is_repeated_id then 'repeated_id' else 'unreadable_value' end) as check_name,
    'lifetimes' as input,
    case
        when problem = 'unreadable_flag' then 'churned'
        when problem like '%_duration' then 'duration'
        when problem is null and is_repeated_id then 'customer_id'
        else 'entry'
    end as column_name,
    1 as row_count,
    concat_ws(', ', customer_id, coalesce(unreadable, 'duration: ' || duration)) as example
from {{ churnhouse.own('churn_int_lifetime_rows') }}
where problem is not null or is_repeated_id or unreadable is not null
