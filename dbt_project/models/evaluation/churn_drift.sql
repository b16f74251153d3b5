{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set snapshots = churnhouse.own('churn_int_snapshots') %}

with bins as ({{ churnhouse.entries(churnhouse.own('churn_int_current_fits'), 'bins') }}),

sampled as (
    select snapshots.*
    from {{ snapshots }} as snapshots
    inner join {{ churnhouse.own('churn_int_scored') }} as scored
        on snapshots.customer_id = scored.customer_id and snapshots.snapshot_day = scored.snapshot_day
    order by md5(snapshots.customer_id), snapshots.snapshot_day
    limit 20000
),

cells as ({{ churnhouse.long_features('sampled', churnhouse.describe(snapshots) if execute else []) }}),

shares as (
    select
        bins.feature,
        bins.share as trained,
        count(cells.feature) / (select nullif(count(*), 0) from sampled) as today
    from bins
    left join cells
        on
            bins.feature = cells.feature
            and (bins.category = cells.category or (bins.above < cells.number and bins.up_to >= cells.number))
    group by bins.feature, bins.category, bins.above, bins.share
),

-- Empty and unseen values make one more bin.
complete as (
    select * from shares
    union all
    select
        feature,
        1 - sum(trained) as trained,
        1 - sum(today) as today
    from shares
    group by feature
),

shifts as (
    select
        feature,
        round(sum((today - trained) * ln((today + 0.002) / (trained + 0.002))), 6) as shift
    from complete
    where today is not null
    group by feature
)

select
    {{ churnhouse.date_of(run.as_of) }} as as_of_date,
    feature,
    shift,
    shift > 0.25 as is_shifted
from shifts
