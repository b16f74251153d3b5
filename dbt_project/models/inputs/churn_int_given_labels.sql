-- One row per customer and day of the labels input, up to as_of.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}

with known as (
    select
        customer_id,
        label_day,
        split,
        {% if churnhouse.setting('as_of') is not none %}
            -- On a chosen as_of, an outcome whose window was still open was not known yet.
            case
                when split is not null or label_day + {{ run.horizon }} <= {{ run.as_of }} then churned
            end as churned
        {% else %}
            churned
        {% endif %}
    from {{ churnhouse.own('churn_int_label_rows') }}
    where problem is null and label_day <= {{ run.as_of }}
)

select
    *,
    churned is null or coalesce(split = 'test', false) as is_scored
from known
