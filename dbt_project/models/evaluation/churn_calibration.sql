{{ churnhouse.public_table() }}

-- The user's test rows if there are any, else the latest fold.
with latest as (
    select *
    from {{ churnhouse.own('churn_int_held_out') }}
    qualify dense_rank() over (partition by model_id order by fold = 0 desc, fold desc) = 1
),

-- Ten bins of equal weight. Equal scores share a bin.
binned as (
    select
        *,
        cast(ceil(round(
            10 * sum(weight) over (partition by model_id order by probability)
            / sum(weight) over (partition by model_id),
            9
        )) as integer) as bin
    from latest
)

select
    model_id,
    model_name,
    bin,
    count(*) as customers,
    round(sum(weight * probability) / sum(weight), 9) as predicted,
    round(sum(case when churned then weight else 0 end) / sum(weight), 9) as observed
from binned
group by model_id, model_name, bin
