-- One row per published as_of and input: its size, for later runs to be compared with.
-- depends_on: {{ churnhouse.own('churn_int_publication') }}
{{ churnhouse.lasting() }}
{% set run = churnhouse.timeline() %}

select
    {{ run.as_of }} as as_of,
    input,
    {{ churnhouse.sizes_up_to(run.as_of) }},
    {{ churnhouse.run_time() }} as published_at,
    {{ churnhouse.today() if execute else 0 }} as published_day,
    {{ churnhouse.format_of('churn_int_published_runs') }} as format_version
from {{ churnhouse.own('churn_int_input_sizes') }}
group by input
