{{ churnhouse.public_table() }}

with patterns as ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'patterns') }})

select
    cohort,
    unit,
    feature,
    lag,
    intensity
from patterns
