-- One row per lifetime, up to 100,000 of them, with what was known when it began.
{{ churnhouse.internal('view') }}
{% set customers = churnhouse.own('churn_int_customers') %}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set given = churnhouse.own('churn_int_lifetime_rows') %}
{% set leaks = churnhouse.own('churn_int_leaks') %}
{% set left_out = run_query('select feature from ' ~ leaks ~ ' where is_left_out').columns[0].values() if execute %}

with drawn as (
    select *
    from {{ churnhouse.own('churn_int_lifetimes') }}
    where {{ churnhouse.setting('models') | length > 0 }}
    order by md5(customer_id), start_day
    limit 100000
),

sampled as (
    select
        *,
        row_number() over (order by md5(customer_id), start_day) as lifetime_number
    from drawn
)

select
    {% for alias, relation in [('customers', customers), ('terms', terms), ('given', given)] %}
        {% for column in churnhouse.further_columns(relation) %}
            {{ churnhouse.attribute_feature(alias, column, 'coalesce(sampled.start_day, 0)') }},
        {% endfor %}
    {% endfor %}
    {% for key in ['plan', 'auto_renew', 'monthly_amount'] if 'subscriptions:' ~ key not in left_out %}
        terms.{{ key }} as {{ churnhouse.identifier('subscriptions:' ~ key) }},
    {% endfor %}
    sampled.*
from sampled
left join {{ customers }} as customers on {{ churnhouse.version_on('sampled.customer_id', 'sampled.start_day') }}
left join {{ given }} as given on sampled.customer_id = given.customer_id
left join {{ terms }} as terms on sampled.customer_id = terms.customer_id and sampled.start_day = terms.start_day
qualify row_number() over (partition by sampled.lifetime_number order by terms.term_number desc) = 1
