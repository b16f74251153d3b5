-- One row: as_of, where the data begins, and what kind of business this is.
{{ churnhouse.internal() }}
{% set settings = churnhouse.own('churn_int_settings') %}
{% set volume = churnhouse.own('churn_int_daily_volume') %}
{% set events = churnhouse.own('churn_int_event_totals') %}
{% set subscriptions = churnhouse.own('churn_int_subscription_rows') %}
{% set customers = churnhouse.own('churn_int_customer_rows') %}
{% set labels = churnhouse.own('churn_int_label_rows') %}
{% set lifetimes = churnhouse.own('churn_int_lifetime_rows') %}
{% set given_as_of = churnhouse.setting('as_of') %}
{% set today = churnhouse.today() if execute else 0 %}

{% for name, relation, day, rows in [
    ('events', events, 'event_day', 'row_count'),
    ('subscriptions', subscriptions, 'started_at', 'row_count'),
    ('labels', labels, 'label_day', '1'),
    ('lifetimes', lifetimes, '0', '1'),
] if churnhouse.input_relation(name) and execute %}
    {% do churnhouse.require_rows(name, relation, day, rows) %}
{% endfor %}
{% if execute %}
    {% do churnhouse.require_active_events(events) %}
    {% set newest = run_query('select max(calendar_day) from ' ~ volume)[0][0] or 0 %}
    {% if given_as_of and given_as_of > [today, newest] | max %}
        {% do churnhouse.fail('as_of is ' ~ churnhouse.day_as_text(given_as_of) ~ ', which is later than today and than all the data.') %}
    {% endif %}
{% endif %}

-- Today is not complete and later days cannot have happened, unless the data has no others.
with past_days as (
    select
        calendar_day,
        customers,
        (lead(calendar_day) over forward) - calendar_day as days_to_next,
        sum(customers) over (order by calendar_day rows between 1 following and unbounded following) as later,
        min(customers) over (order by calendar_day rows 6 preceding) as quietest,
        sum(customers) over recent / (calendar_day - min(calendar_day) over recent + 1) as pace
    from {{ volume }}
    where
        calendar_day < {{ today }}
        or {{ today }} <= (select min(every_day.calendar_day) from {{ volume }} as every_day)
    window
        forward as (order by calendar_day),
        recent as (order by calendar_day rows 27 preceding)
),

-- The data ends at a day that is followed only by a gap and a few rows, where the recent pace
-- would have filled that gap with twenty times as many; or by no more than the start of a day.
newest as (
    select
        coalesce(
            min(calendar_day) filter (
                where (
                    days_to_next >= case when pace >= 1 then 3 else 365 end
                    and later <= greatest(3, 0.05 * pace)
                    and days_to_next * pace >= 20 * later
                ) or (quietest >= 20 and later < 0.25 * quietest)
            ),
            max(calendar_day)
        ) as newest_day
    from past_days
),

chosen as (
    {% if given_as_of is not none %}
        select {{ given_as_of }} as as_of
    {% else %}
        -- A lifetimes table has no dates, and is taken to be up to date.
        select coalesce(greatest(newest.newest_day, max(labels.label_day)), {{ today - 1 }}) as as_of
        from newest
        left join {{ labels }} as labels
            on labels.problem is null and labels.label_day <= {{ today }}
        group by newest.newest_day
    {% endif %}
),

-- Events that are followed by ten empty years carry a placeholder, not a date.
oldest as (
    select max(spaced.calendar_day) as first_event_day
    from (
        select
            calendar_day,
            calendar_day - lag(calendar_day) over (order by calendar_day) as days_since_previous
        from {{ volume }}
    ) as spaced
    inner join chosen on spaced.calendar_day <= chosen.as_of
    inner join {{ settings }} as settings on settings.has_events
    where spaced.days_since_previous is null or spaced.days_since_previous > 3650
),

billing as (
    select
        min(subscriptions.started_at) as first_start_day,
        count(subscriptions.monthly_amount) > 0 as has_revenue
    from {{ subscriptions }} as subscriptions
    inner join chosen on subscriptions.started_at <= chosen.as_of
    where subscriptions.problem is null
)

select
    {{ churnhouse.all_but('settings', 'horizon') }},
    {% if churnhouse.input_relation('lifetimes') and var('churn_horizon_days', none) is none %}
        -- In the table's own unit: a tenth of the mean duration.
        (
            select cast(greatest(round(avg(lifetimes.duration) / 10), 1) as integer)
            from {{ lifetimes }} as lifetimes
            where lifetimes.problem is null
        ) as horizon,
    {% else %}
        settings.horizon,
    {% endif %}
    chosen.as_of,
    oldest.first_event_day,
    billing.has_revenue,
    least(oldest.first_event_day, billing.first_start_day, chosen.as_of) as first_day,
    -- How long after a snapshot its label is known.
    settings.horizon
    + case when settings.has_subscriptions then settings.gap else 0 end as label_days,
    cast(ceil(settings.history / settings.horizon) as integer) as snapshots,
    exists(
        select 1 from {{ events }} as events
        where events.amount != 0 and events.problem is null and events.event_day <= chosen.as_of
    ) as has_amounts,
    exists(
        select 1 from {{ customers }} as customers
        where customers.valid_from <= chosen.as_of
    ) as has_dated_attributes
from {{ settings }} as settings
cross join chosen
cross join oldest
cross join billing
