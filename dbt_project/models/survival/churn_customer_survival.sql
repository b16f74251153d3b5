{{ churnhouse.public_table() }}
{% set times = churnhouse.list_of_doubles(churnhouse.curve_times(churnhouse.timeline())) %}

select
    customer_id,
    {{ churnhouse.item_at(times, 'place') }} as time_ahead,
    element as survival,
    cluster
from (
    select
        customer_id,
        cluster,
        {{ churnhouse.each_numbered_element('survival') }}
    from {{ churnhouse.own('churn_int_curves') }}
) as spread
