{{ churnhouse.public_table() }}

with clusters as ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'clusters') }})

select
    cluster,
    feature,
    customers,
    typical_value,
    typical_number
from clusters
