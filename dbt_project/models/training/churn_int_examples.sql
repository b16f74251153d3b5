-- One row per training sequence, known by its last day. Each kind is capped, and weighted to
-- stand for all of its kind: rare leavers are all kept, and the base rate stays true.
-- churned is empty where only earlier steps of the sequence have a label.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set candidates = churnhouse.own('churn_int_candidates') %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{#- Longer sequences cost more to hold and to learn from. #}
{% set scale = [1, 6 / (run.snapshots or 1)] | min %}

with labels as ({{ churnhouse.labelled(candidates, run) }}),

shares as (
    select
        candidates.*,
        labels.churned,
        least(
            1,
            cast({{ scale }} as double) * case labels.churned when true then 30000 when false then 45000 else 10000 end
            / count(*) over (partition by labels.churned)
        ) as share
    from {{ candidates }} as candidates
    left join labels
        on candidates.customer_id = labels.customer_id and candidates.snapshot_day = labels.snapshot_day
),

-- Each row of a lifetimes table is an example. It has no dates, so a quarter is held out by lot.
chosen as (
    select
        shares.customer_id,
        shares.snapshot_day,
        shares.customer_hash,
        shares.churned,
        given.split,
        1 / shares.share as weight
    from shares
    left join {{ churnhouse.own('churn_int_given_labels') }} as given
        on shares.customer_id = given.customer_id and shares.snapshot_day = given.label_day
    where shares.draw < shares.share
    union all
    select
        lifetimes.customer_id,
        plan.as_of as snapshot_day,
        {{ churnhouse.stable_hash('lifetimes.customer_id') }} as customer_hash,
        lifetimes.churned,
        case when 4 * percent_rank() over (order by md5(lifetimes.customer_id)) < 1 then 'test' end as split,
        1 as weight
    from {{ lifetimes }} as lifetimes
    inner join {{ churnhouse.own('churn_int_training_plan') }} as plan on plan.is_due
    where lifetimes.problem is null
)

select
    *,
    cast(row_number() over (order by snapshot_day, customer_id) - 1 as integer) as example_number
from chosen
