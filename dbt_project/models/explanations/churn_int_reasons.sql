-- One row per score and topic that raises it: at most three, by the champion's own measure.
{{ churnhouse.internal() }}
{% set champion = churnhouse.current_fit('is_champion') %}

with explained as {{ churnhouse.once() }} (
    select
        inputs.customer_id,
        inputs.snapshot_day,
        churn_reasons('{{ champion }}', {{ churnhouse.whole_row('inputs') }}, {{ churnhouse.device() }}) as reasons
    from {{ churnhouse.own('churn_int_scored_inputs') }} as inputs
    where {{ champion != '' }}
)

select
    customer_id,
    snapshot_day,
    cast(place as integer) as reason_rank,
    element['topic'] as topic,
    element['contribution'] as contribution
from (
    select
        customer_id,
        snapshot_day,
        {{ churnhouse.each_numbered_element('reasons') }}
    from explained
) as spread
