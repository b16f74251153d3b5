-- One row per stretch of three days or more when the event log went almost silent: tracking
-- failed, or the business was closed. Regular gaps, such as weekends, don't count.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}

with levels as (
    select
        calendar_day,
        customers,
        {{ churnhouse.moving_median('customers', 'order by calendar_day rows 56 preceding') }} as usual,
        sum(customers) over (order by calendar_day) as so_far
    from {{ churnhouse.own('churn_int_daily_volume') }}
    where
        {{ run.has_events == 1 and churnhouse.setting('detect_outages') }}
        and calendar_day between {{ run.first_event_day }} and {{ run.as_of }}
),

gaps as (
    select
        calendar_day + 1 as from_day,
        usual,
        lead(calendar_day, 1, {{ run.as_of + 1 }}) over forward as until_day,
        avg(customers) over (order by calendar_day rows 2 preceding) as just_before,
        coalesce(lead(so_far - customers) over forward, (select max(whole.so_far) from levels as whole))
        - so_far as during
    from levels
    where customers >= 0.1 * usual
    window forward as (order by calendar_day)
),

rhythm as (
    select percentile_disc(0.9) within group (order by until_day - from_day + 1) as long_spacing
    from gaps
)

select
    gaps.from_day,
    gaps.until_day,
    gaps.until_day - gaps.from_day as days
from gaps
cross join rhythm
where
    gaps.until_day - gaps.from_day >= greatest(3, 2 * rhythm.long_spacing)
    -- Below ten customers a day, a quiet week can be chance.
    and gaps.usual >= 10
    -- It must be a sudden fall, not the end of a slow decline.
    and gaps.during < 0.1 * gaps.just_before * (gaps.until_day - gaps.from_day)
