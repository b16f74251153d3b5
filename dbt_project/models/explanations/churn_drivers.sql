{{ churnhouse.public_table() }}

with drivers as ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'drivers') }})

select
    model_name,
    method,
    'features' as path,
    feature,
    0 as lag,
    importance
from drivers
