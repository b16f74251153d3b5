{{ churnhouse.public_table() }}
{% set run = churnhouse.timeline() %}
{% set period = churnhouse.setting('period') %}
{% set times = churnhouse.curve_times(run) %}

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

-- Where each period's ends lie among the points of a curve: after which, and how far to the next.
placed as (
    select
        start_day,
        {% for end in ['from', 'to'] %}
            case
                {% for time in times[:-1] %}
                    when {{ end }}_time <= {{ times[loop.index] }}
                        then {{ churnhouse.struct({
                            'place': loop.index,
                            'part': 'cast(' ~ end ~ '_time - ' ~ time ~ ' as double) / ' ~ (times[loop.index] - time),
                        }) }}
                {% endfor %}
            end as {{ end }}_point,
        {% endfor %}
        to_time
    from periods
),

members as (
    select
        customer_id,
        segment_name,
        max_by(segment_value, period_number) as segment_value
    from {{ churnhouse.own('churn_int_segments') }}
    group by customer_id, segment_name
),

curves as {{ churnhouse.once() }} (
    select
        members.segment_name,
        members.segment_value,
        curves.value,
        curves.survival
    from {{ churnhouse.own('churn_int_curves') }} as curves
    inner join members on curves.customer_id = members.customer_id
),

chances as (
    select
        curves.segment_name,
        curves.segment_value,
        placed.start_day,
        placed.to_time,
        curves.value,
        {% for point in ['placed.from_point', 'placed.to_point'] %}
            (
                {{ churnhouse.item_at('curves.survival', point ~ "['place']") }} * (1 - {{ point }}['part'])
                + {{ churnhouse.item_at('curves.survival', point ~ "['place'] + 1") }} * {{ point }}['part']
            ) {{ 'as chance' if loop.last else '-' }}
        {% endfor %}
    from curves
    cross join placed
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
        chances.segment_name,
        chances.segment_value,
        chances.start_day,
        max(shared.variance + 0.01 * greatest(chances.to_time / {{ run.horizon }} - 1, 0)) as shared_variance,
        sum(chances.chance) as churners,
        sum(chances.chance * (1 - chances.chance)) as churners_variance,
        sum(chances.chance * chances.value * 30 / {{ run.horizon }}) as revenue_lost,
        sum(chances.chance * (1 - chances.chance) * power(chances.value * 30 / {{ run.horizon }}, 2))
            as revenue_lost_variance,
        count(*) as churners_limit,
        sum(chances.value * 30 / {{ run.horizon }}) as revenue_lost_limit
    from chances
    cross join shared
    group by chances.segment_name, chances.segment_value, chances.start_day
)

select
    segment_name,
    segment_value,
    {{ churnhouse.date_of('start_day') }} as period_start,
    {{ churnhouse.total_with_interval('churners') }},
    {{ churnhouse.total_with_interval('revenue_lost') }}
from totals
