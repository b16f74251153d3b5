-- One row per sign that the data is not whole, or not in step with as_of.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set volume = churnhouse.own('churn_int_daily_volume') %}
{% set today = churnhouse.today() if execute else 0 %}

with recent as (
    select
        sum(case when calendar_day > {{ run.as_of - 14 }} then customers else 0 end) / 14 as lately,
        sum(case when calendar_day <= {{ run.as_of - 56 }} then customers else 0 end) / 28 as earlier
    from {{ volume }}
    where calendar_day between {{ run.as_of - 83 }} and {{ run.as_of }} and {{ run.has_events == 1 }}
),

billing as (
    select
        count(case when start_day <= {{ run.as_of }} then 1 end) as terms,
        count(end_day) as ends,
        greatest(max(start_day), max(end_day), max(notice_day)) as last_change,
        min(start_day) as first_start
    from {{ churnhouse.own('churn_int_terms') }}
)

select
    'outage' as check_name,
    'events' as input,
    'occurred_at' as column_name,
    sum(days) as row_count,
    max({{ churnhouse.day_text('from_day') }} || ' to ' || {{ churnhouse.day_text('until_day - 1') }}) as example
from {{ churnhouse.own('churn_int_outages') }}

union all
select
    'volume_drop' as check_name,
    'events' as input,
    'occurred_at' as column_name,
    14 as row_count,
    round(lately, 1) || ' customers a day, against ' || round(earlier, 1) || ' two months before' as example
from recent
where earlier >= 10 and lately < 0.4 * earlier

union all
select
    'no_end_dates' as check_name,
    'subscriptions' as input,
    'ended_at' as column_name,
    terms as row_count,
    'no row has ended by as_of' as example
from billing
where ends = 0

union all
select
    'stale_data' as check_name,
    'subscriptions' as input,
    'started_at' as column_name,
    {{ run.as_of }} - last_change as row_count,
    'nothing has started or ended since ' || {{ churnhouse.day_text('last_change') }} as example
from billing
where {{ run.as_of }} - last_change > greatest(31, 20 * (last_change - first_start) / terms)

union all
select
    'as_of_behind' as check_name,
    'subscriptions' as input,
    'started_at' as column_name,
    count(*) as row_count,
    'the latest is on ' || {{ churnhouse.day_text('max(changes.change_day)') }} as example
from (
    select coalesce(case when ended_at < {{ today }} then ended_at end, started_at) as change_day
    from {{ churnhouse.own('churn_int_subscription_rows') }}
    where problem is null and {{ churnhouse.setting('as_of') is none }}
) as changes
where changes.change_day between {{ run.as_of + 32 }} and {{ today - 1 }}

union all
select
    'collapse_accepted' as check_name,
    input,
    'customer_id' as column_name,
    1 as row_count,
    evidence as example
from {{ churnhouse.own('churn_int_collapses') }}

{% for input, earlier in churnhouse.previous_run().items()
    if input == ('events' if run.has_events else 'subscriptions') and earlier.as_of == run.as_of %}
    union all
    select
        'as_of_unmoved' as check_name,
        '{{ input }}' as input,
        '{{ "occurred_at" if run.has_events else "started_at" }}' as column_name,
        {{ today - earlier.published_day }} as row_count,
        'nothing is newer than {{ churnhouse.day_as_text(run.as_of) }}' as example
    where {{ churnhouse.setting('as_of') is none }}
{% endfor %}
