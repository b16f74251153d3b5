-- One row per column under suspicion and row that holds it, beside that row's fate. A customer
-- counts with their first version, which should be from before anything happened. A subscription
-- row is gone if churn ended the spell with it.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set subjects = churnhouse.own('churn_int_leak_subjects') %}
{% set customers = churnhouse.own('churn_int_customers') %}
{% set terms = churnhouse.own('churn_int_terms') %}

{% set columns = churnhouse.further_columns(customers) + churnhouse.further_columns(terms) %}
{% for key, kind in [('plan', 'text'), ('auto_renew', 'flag'), ('monthly_amount', 'number')] %}
    {% do columns.append({'name': 'subscriptions:' ~ key, 'sql': key, 'kind': kind}) %}
{% endfor %}

with customers_rows as (
    select
        subjects.customer_id,
        subjects.is_gone,
        subjects.cohort,
        {% for column in churnhouse.further_columns(customers) %}
            customers.{{ column.sql }},
        {% endfor %}
        coalesce(customers.sign_up_day, subjects.first_day) as start_day,
        greatest(subjects.first_day, customers.from_day, customers.sign_up_day) as known_day
    from {{ subjects }} as subjects
    left join {{ customers }} as customers
        on subjects.customer_id = customers.customer_id and customers.version_number = 1
    -- Whether a dated version exists yet is itself known in time.
    where {{ 'customers.customer_id is not null' if run.has_dated_attributes else 'true' }}
),

subscriptions_rows as (
    select
        terms.*,
        {% if run.has_labels %}
            subjects.is_gone,
        {% else %}
            coalesce(spells.status = 'churned' and spells.end_day = terms.end_day, false) as is_gone,
        {% endif %}
        floor(terms.start_day / 91) as cohort,
        terms.start_day as known_day
    from {{ terms }} as terms
    inner join {{ subjects }} as subjects on terms.customer_id = subjects.customer_id
    inner join {{ churnhouse.own('churn_int_spells') }} as spells
        on
            terms.customer_id = spells.customer_id
            and terms.start_day >= spells.start_day and terms.start_day < spells.until_day
)

{% for column in columns %}
    {% set value = churnhouse.day_of(column.sql) if column.kind == 'date' else column.sql %}
    select
        {{ churnhouse.text(column.name) }} as feature,
        customer_id,
        is_gone,
        cohort,
        {{ churnhouse.cast_by_role(column.sql, column.kind, 'text') }} as text_value,
        cast({{ value if column.kind in ['number', 'date'] else 'null' }} as double) as number_value,
        cast({{ value ~ ' - known_day' if column.kind == 'date' else 'null' }} as integer) as days_later,
        cast({{ value ~ ' - start_day' if column.kind == 'date' else 'null' }} as integer) as days_after_start
    from {{ column.name.split(':')[0] }}_rows
    {{ 'union all' if not loop.last }}
{% endfor %}
