-- One row per customer and version of their attributes, valid on [from_day, until_day).
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set customers = churnhouse.own('churn_int_customer_rows') %}

with known as (
    select
        *,
        coalesce(valid_from, -999999) as from_day,
        min({{ churnhouse.real_day('signed_up_at') }}) over (partition by customer_id) as first_sign_up
    from {{ customers }}
    where customer_id is not null and coalesce(valid_from <= {{ run.as_of }}, true)
)

select
    customer_id,
    from_day,
    {% for column in churnhouse.further_columns(customers) %}
        {{ column.sql }},
    {% endfor %}
    lead(from_day, 1, {{ run.as_of + 1 }}) over versions as until_day,
    row_number() over versions as version_number,
    case when first_sign_up <= {{ run.as_of }} then first_sign_up end as sign_up_day
from known
where problem is null
window versions as (partition by customer_id order by from_day)
