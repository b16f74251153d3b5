{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set period = churnhouse.setting('period') %}

with coming_days as (
    select {{ churnhouse.each_integer(run.as_of + 1, run.as_of + 36 * run.horizon + 1) }} as calendar_day
),

-- The rest of this period and the next ones, as far as the curves reach.
periods as (
    select
        {{ churnhouse.period_start_day('calendar_day', period) }} as start_day,
        min(calendar_day) - 1 - {{ run.as_of }} as from_time,
        max(calendar_day) - {{ run.as_of }} as to_time
    from coming_days
    where {{ run.has_lifetimes == 0 }}
    group by all
    having max(calendar_day) <= {{ run.as_of + 36 * run.horizon }}
    order by start_day
    limit 12
),

chances as (
    select
        pieces.customer_id,
        periods.start_day,
        periods.to_time,
        sum(
            (pieces.from_survival - pieces.to_survival) / (pieces.to_time - pieces.from_time)
            * (least(pieces.to_time, periods.to_time) - greatest(pieces.from_time, periods.from_time))
        ) as chance
    from {{ churnhouse.own('churn_int_curve_pieces') }} as pieces
    inner join periods on pieces.from_time < periods.to_time and pieces.to_time > periods.from_time
    group by all
),

members as (
    select
        customer_id,
        segment_name,
        max_by(segment_value, period_number) as segment_value
    from {{ churnhouse.own('churn_int_segments') }}
    group by customer_id, segment_name
),

-- How far the champion's total missed on each day of its backtests, as a log ratio.
misses as (
    select
        ln(
            (sum(case when held_out.churned then held_out.weight else 0 end) + 1)
            / (sum(held_out.weight * held_out.probability) + 1)
        ) as miss,
        1 / (sum(held_out.probability) + 1) as noise
    from {{ churnhouse.own('churn_int_held_out') }} as held_out
    inner join {{ churnhouse.own('churn_int_current_fits') }} as fits
        on held_out.model_id = fits.model_id and fits.is_champion
    group by held_out.snapshot_day
),

-- What chance alone doesn't explain is shared by all customers, so it doesn't average out.
shared as (
    select greatest(avg(miss * miss - noise), 0) + 0.01 as variance from misses
),

totals as (
    select
        members.segment_name,
        members.segment_value,
        chances.start_day,
        max(shared.variance + 0.01 * greatest(chances.to_time / {{ run.horizon }} - 1, 0)) as shared_variance,
        sum(chances.chance) as churners,
        sum(chances.chance * (1 - chances.chance)) as churners_variance,
        sum(chances.chance * scores.value * 30 / {{ run.horizon }}) as revenue_lost,
        sum(chances.chance * (1 - chances.chance) * power(scores.value * 30 / {{ run.horizon }}, 2))
            as revenue_lost_variance,
        count(*) as churners_limit,
        sum(scores.value * 30 / {{ run.horizon }}) as revenue_lost_limit
    from chances
    inner join members on chances.customer_id = members.customer_id
    inner join {{ churnhouse.own('churn_int_champion_scores') }} as scores on chances.customer_id = scores.customer_id
    cross join shared
    group by members.segment_name, members.segment_value, chances.start_day
)

select
    segment_name,
    segment_value,
    {{ churnhouse.date_of('start_day') }} as period_start,
    {{ churnhouse.total_with_interval('churners') }},
    {{ churnhouse.total_with_interval('revenue_lost') }}
from totals
