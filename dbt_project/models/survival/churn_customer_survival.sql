{{ churnhouse.public_table() }}
{% set pieces = churnhouse.own('churn_int_curve_pieces') %}

select
    customer_id,
    from_time as time_ahead,
    from_survival as survival,
    cluster
from {{ pieces }}
where from_time = 0
union all
select
    customer_id,
    to_time as time_ahead,
    to_survival as survival,
    cluster
from {{ pieces }}
