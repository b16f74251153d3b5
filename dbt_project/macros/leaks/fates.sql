{#- A column that tells who left. docs/data-quality.md says what the leak check can and cannot find.
    Each sign selects feature, row_count and evidence. -#}

{#- Within cohorts, its values explain most of who left, or one of them all but settles it. -#}
{% macro reveals_fate(values, run) %}
with numbered as (
    select
        *,
        case when number_value is not null
            then dense_rank() over (partition by feature order by number_value nulls last) end as value_number,
        dense_rank() over (partition by feature, text_value order by customer_id) as holder_number
    from {{ values }}
),

counted as (
    select
        *,
        -- A scale is cut into tenths, but a value that many share, such as 0, stands alone.
        coalesce(max(value_number) over (partition by feature), 0) > 10
        and count(*) over (partition by feature, text_value) < 0.05 * count(*) over (partition by feature) as is_scale,
        max(holder_number) over (partition by feature, text_value) as holders,
        percent_rank() over (partition by feature order by number_value nulls last) as place,
        cast(is_gone as integer) as gone,
        avg(cast(is_gone as integer)) over (partition by feature, cohort) as cohort_rate,
        count(*) over (partition by feature) as row_count
    from numbered
),

cells as (
    select
        feature,
        cohort,
        row_count,
        is_scale and text_value is not null as is_range,
        case
            when text_value is null then 'empty'
            when is_scale then 'tenth ' || cast(least(floor(10 * place), 9) as integer)
            when holders < 10 then 'a rare value'
            else text_value
        end as bin,
        count(*) as size,
        sum(gone) as gone,
        sum(cohort_rate) as expected
    from counted
    group by all
),

-- R², adjusted for the number of cells: the share of the variance within cohorts that is explained.
explained as (
    select
        feature,
        row_count,
        1 - (sum(gone - gone * gone / size) / (row_count - count(*)))
        / (sum(expected - expected * expected / size) / (row_count - count(distinct cohort))) as share
    from cells
    group by feature, row_count
    having sum(expected - expected * expected / size) >= 8 and row_count > count(*)
),

bins as (
    select feature, row_count, bin, sum(size) as size, sum(gone) as gone, sum(expected) as expected
    from cells
    where not is_range
    group by all
)

select
    feature,
    row_count,
    'it explains ' || cast(round(100 * share) as integer) || '% of who has left' as evidence
from explained
where share >= 0.6
union all
select
    feature,
    row_count,
    cast(gone as bigint) || ' of ' || cast(size as bigint) || ' rows with "' || bin || '" have left, where '
    || cast(round(expected) as bigint) || ' would be usual' as evidence
from bins
where (
    size >= 0.05 * row_count and (
        -- A plan may well have no leavers yet: a long contract.
        (expected >= 15 and gone <= 0.03 * expected and feature not in ('subscriptions:plan', 'subscriptions:monthly_amount'))
        -- Subscribers who have given notice are marked as leavers before they are ones.
        or (size - expected >= 15 and size - gone <= {{ 0.15 if run.has_subscriptions and not run.has_labels else 0.03 }} * (size - expected))
    )
) or (
    -- Where the words themselves speak of leaving, a clear difference is evidence enough.
    {{ churnhouse.matches("lower(feature || ' ' || bin)", 'churn|cancell?ed|inactive|is_active|deactivated|lapsed|terminated|closed|deleted|withdr(ew|awn)|expired') }}
    and abs(gone - expected) > 3 * sqrt(expected * (1 - expected / size)) + 1
)
{% endmacro %}
