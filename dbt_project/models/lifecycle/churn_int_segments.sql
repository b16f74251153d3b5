-- One row per row of churn_int_customer_periods and segment name: the customer's segment as it
-- was on that period's last day.
{% set run = churnhouse.timeline() %}
{% set segments = churnhouse.column_setting('segments') if not run.has_lifetimes else [] %}
{{ churnhouse.internal('table' if churnhouse.setting('segments') else 'view') }}
{% set customers = churnhouse.own('churn_int_customers') %}
{% set terms = churnhouse.own('churn_int_terms') %}

{% set sources = {} %}
{% for key in ['plan', 'auto_renew', 'monthly_amount'] %}
    {% do sources.update({key: ('terms', key, 'number' if key == 'monthly_amount' else 'text')}) %}
{% endfor %}
{% do sources.update({'renews_at': ('terms', 'renewal_day', 'day')}) %}
{% for alias, relation in [('terms', terms), ('customers', customers)] %}
    {% for column in churnhouse.further_columns(relation) %}
        {% do sources.update({column.key: (alias, column.sql, column.kind)}) %}
    {% endfor %}
{% endfor %}

with present as (
    select
        customer_periods.customer_id,
        customer_periods.period_number,
        periods.last_day,
        sum(customer_periods.spend) over (
            partition by customer_periods.customer_id order by customer_periods.period_number
        ) as spend_so_far
    from {{ churnhouse.own('churn_int_customer_periods') }} as customer_periods
    inner join {{ churnhouse.own('churn_int_periods') }} as periods
        on customer_periods.period_number = periods.period_number
)

select
    customer_id,
    period_number,
    'all' as segment_name,
    'all' as segment_value
from {{ churnhouse.own('churn_int_customer_periods') }}

{% for name in segments if execute %}
    {% set alias, column, kind = sources.get(name, (none, none, none)) %}
    union all
    select
        present.customer_id,
        present.period_number,
        {{ churnhouse.text(name) }} as segment_name,
        {% if alias %}
            {% set value = alias ~ '.' ~ column %}
            coalesce(
                {{ churnhouse.cast_by_role(churnhouse.date_of(value) if kind == 'day' else value, kind, 'text') }},
                '(none)'
            ) as segment_value
        {% else %}
            case floor(3 * percent_rank() over (partition by present.period_number order by present.spend_so_far))
                when 0 then 'low' when 1 then 'middle' else 'high'
            end as segment_value
        {% endif %}
    from present
    {% if alias == 'customers' %}
        left join {{ customers }} as customers
            on {{ churnhouse.version_on('present.customer_id', 'present.last_day') }}
    {% elif alias == 'terms' %}
        left join {{ terms }} as terms
            on present.customer_id = terms.customer_id and present.last_day >= terms.start_day
        qualify row_number() over (
            partition by present.customer_id, present.period_number
            order by {{ churnhouse.main_term_first('present.last_day') }}
        ) = 1
    {% endif %}
{% endfor %}
