-- One row per customer and day with any event. Only qualifying events make a day active or count
-- in quantity; money and measures come from all of them. A day names the active one before it, so
-- a run rewrites all days from the first that has changed.
{{ churnhouse.by_changed_days() }}
{% set totals = churnhouse.own('churn_int_event_totals') %}
{% set measures = churnhouse.further_columns(totals) %}
{% set types = churnhouse.setting('active_event_types') | sort %}
{% set is_active = churnhouse.is_qualifying() %}
{% set days %}
    select
        day_key,
        {{ churnhouse.quick_hash(['checksum', churnhouse.text(tojson(types))]) }} as checksum,
        row_count
    from ({{ churnhouse.day_sums(totals, 'problem is null') }}) as sums
{% endset %}
{% set changed = churnhouse.changed_days(days) if is_incremental() else [] %}
{% set is_due = 'day_key >= ' ~ changed[0] if changed else not is_incremental() %}

with days as (
    select * from ({{ days }}) as every_day
    where {{ is_due }}
),

sums as (
    select
        customer_id,
        day_key,
        bool_or({{ is_active }}) as is_active,
        {% for measure in measures %}
            sum({{ measure.sql }}) as {{ measure.sql }},
        {% endfor %}
        cast(sum(case when {{ is_active }} then quantity else 0 end) as decimal(18, 4)) as quantity,
        cast(coalesce(sum(amount), 0) as decimal(18, 4)) as amount,
        cast(sum(row_count) as bigint) as row_count
    from {{ totals }}
    where problem is null and {{ is_due }}
    group by customer_id, day_key
),

-- This also leaves each customer's days together, which halves the time of what reads them.
ordered as (
    select
        *,
        lag(day_key) over (partition by customer_id, is_active order by day_key) as previous_day
    from sums
)

select
    {{ churnhouse.all_but('ordered', 'previous_day') }},
    days.checksum,
    case
        when ordered.is_active then coalesce(ordered.previous_day, {{ 'kept.last_day' if changed else 'null' }})
    end as previous_day
from ordered
inner join days on ordered.day_key = days.day_key
{% if changed %}
    left join (
        select
            customer_id,
            max(day_key) as last_day
        from {{ this }}
        where is_active and day_key < {{ changed[0] }}
        group by customer_id
    ) as kept on ordered.customer_id = kept.customer_id

    union all
    select
        null as customer_id,
        day_key,
        {{ 'null, ' * (3 + measures | length) }}
        0 as row_count,
        null as checksum,
        null as previous_day
    from ({{ churnhouse.gone_days(changed, 'days') }}) as gone
{% endif %}
