-- One row per training sequence, known by its last day. Each kind is capped, and weighted to
-- stand for all of its kind: rare leavers are all kept, and the base rate stays true.
-- churned is empty where only earlier steps of the sequence have a label.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set candidates = churnhouse.own('churn_int_candidates') %}
{#- Longer sequences cost more to hold and to learn from. #}
{% set scale = [1, 6 / (run.snapshots or 1)] | min %}

with labels as ({{ churnhouse.labelled(candidates, run) }}),

shares as (
    select
        candidates.*,
        labels.churned,
        least(
            1, {{ scale }} * case labels.churned when true then 30000 when false then 45000 else 10000 end
            / count(*) over (partition by labels.churned)
        ) as share
    from {{ candidates }} as candidates
    left join labels
        on candidates.customer_id = labels.customer_id and candidates.snapshot_day = labels.snapshot_day
)

select
    shares.customer_id,
    shares.snapshot_day,
    shares.customer_hash,
    shares.churned,
    given.split,
    1 / shares.share as weight,
    cast(row_number() over (order by shares.snapshot_day, shares.customer_id) - 1 as integer) as example_number
from shares
left join {{ churnhouse.own('churn_int_given_labels') }} as given
    on shares.customer_id = given.customer_id and shares.snapshot_day = given.label_day
where shares.draw < shares.share
