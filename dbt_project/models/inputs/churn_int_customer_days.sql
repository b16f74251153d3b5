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

-- Sorting every day would take longer than all the rest. A month of them fits in one number's bits.
masks as (
    select
        customer_id,
        day_key >> 5 as block,
        bit_or(cast(1 as bigint) << (day_key & 31)) as mask,
        max(day_key) as last_day
    from {{ totals }}
    where problem is null and {{ is_due }} and {{ is_active }}
    group by 1, 2
    {% if changed %}
        union all
        select
            customer_id,
            {{ churnhouse.no_day() }} as block,
            0 as mask,
            max(day_key) as last_day
        from {{ this }}
        where is_active and day_key < {{ changed[0] }}
        group by customer_id
    {% endif %}
),

blocks as (
    select
        customer_id,
        block,
        mask,
        lag(last_day) over (partition by customer_id order by block) as day_before
    from masks
)

select
    sums.*,
    days.checksum,
    case
        when sums.is_active
            then coalesce(
                32 * blocks.block + cast(floor(log2(
                    nullif(blocks.mask & ((cast(1 as bigint) << (sums.day_key & 31)) - 1), 0) + 0.5
                )) as integer),
                blocks.day_before
            )
    end as previous_day
from sums
inner join days on sums.day_key = days.day_key
left join blocks on sums.customer_id = blocks.customer_id and sums.day_key >> 5 = blocks.block
{% if changed %}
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
