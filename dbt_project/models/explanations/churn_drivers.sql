{{ churnhouse.public_table() }}

with drivers as ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'drivers') }})

select
    model_name,
    method,
    path,
    feature,
    lag,
    importance,
    spread
from drivers

union all

select
    'bla' as model_name,
    'saliency' as method,
    path,
    feature,
    lag,
    importance,
    null as spread
from {{ churnhouse.own('churn_int_saliency') }}
