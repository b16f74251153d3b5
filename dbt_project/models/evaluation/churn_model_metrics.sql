{{ churnhouse.public_table() }}
{% set held_out = churnhouse.own('churn_int_held_out') %}
{% set fits = churnhouse.own('churn_int_current_fits') %}

with snapshots as (
    select distinct
        customer_id,
        snapshot_day,
        is_recently_active,
        is_new
    from {{ held_out }}
),

-- The segment at the last period end on or before the snapshot: a later one could reflect the outcome.
segments as (
    select
        snapshots.customer_id,
        snapshots.snapshot_day,
        segments.segment_name || '=' || max_by(segments.segment_value, periods.last_day) as slice
    from snapshots
    inner join {{ churnhouse.own('churn_int_segments') }} as segments
        on snapshots.customer_id = segments.customer_id and segments.segment_name != 'all'
    inner join {{ churnhouse.own('churn_int_periods') }} as periods
        on segments.period_number = periods.period_number and snapshots.snapshot_day >= periods.last_day
    group by snapshots.customer_id, snapshots.snapshot_day, segments.segment_name
),

slices as (
    select * from segments
    {% for name, condition in [
        ('all', 'true'), ('recently_active', 'is_recently_active'), ('new_customers', 'is_new')
    ] %}
        union all
        select
            customer_id,
            snapshot_day,
            '{{ name }}' as slice
        from snapshots
        where {{ condition }}
    {% endfor %}
),

validation as (
    select * from {{ held_out }}
    where split = 'validation'
),

thresholds as ({{ churnhouse.best_threshold('validation', ['model_id']) }}),

sliced as (
    select
        held_out.*,
        slices.slice,
        thresholds.threshold
    from {{ held_out }} as held_out
    inner join slices
        on held_out.customer_id = slices.customer_id and held_out.snapshot_day = slices.snapshot_day
    left join thresholds on held_out.model_id = thresholds.model_id
),

of_scores as (
    {{ churnhouse.classification_metrics('sliced', ['model_id', 'model_name', 'split', 'fold', 'slice']) }}
),

of_curves as ({{ churnhouse.entries(fits, 'metrics') }})

select * from of_scores
union all
select
    model_id,
    model_name,
    split,
    fold,
    slice,
    metric,
    value,
    value_low,
    value_high,
    customers
from of_curves
