-- One row per score and topic that raises it: at most three, by the champion's own measure.
{{ churnhouse.internal() }}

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
    from {{ churnhouse.own('churn_int_assessments') }}
) as spread
