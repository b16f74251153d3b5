{#- The signs that a column was written after the outcome. Each selects feature, row_count and
    evidence. docs/data-quality.md says what they can and cannot find. -#}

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


{#- It ranks customers as a whole-life total does, and more so than anything known at the start.
    Leavers are also looked at alone: their totals stay final when as_of lies in the past. -#}
{% macro follows_totals(values, subjects) %}
{% set totals = {
    'amount': 'total spend', 'billed': 'total billing', 'quantity': 'number of events',
    'days': 'number of active days', 'terms': 'number of terms', 'lifetime': 'lifetime',
    'last_event_day': 'last event',
} %}
{% set compared = totals | list + ['first_day', 'first_amount'] %}
with paired as (
    select
        suspects.feature,
        suspects.number_value,
        subjects.*,
        {{ churnhouse.each_integer(0, 'cast(subjects.is_gone as integer)') }} as leavers_only
    from {{ values }} as suspects
    inner join {{ subjects }} as subjects on suspects.customer_id = subjects.customer_id
    where suspects.number_value is not null and subjects.lifetime > 0
),

ranked as (
    select
        feature,
        leavers_only
        {%- for name in ['number_value'] + compared %},
        {{ churnhouse.mid_rank(name, 'feature, leavers_only') }} as {{ name }}
        {%- endfor %}
    from paired
),

correlated as (
    select
        feature,
        count(*) as row_count
        {%- for name in compared %},
        case when min({{ name }}) < max({{ name }}) and min(number_value) < max(number_value)
            then round(abs(corr(number_value, {{ name }})), 6) else 0 end as {{ name }}
        {%- endfor %}
    from ranked
    group by feature, leavers_only
    having count(*) >= 30
)

select
    feature,
    row_count,
    'it follows each customer''s ' || case greatest({{ totals | join(', ') }})
        {% for name, words in totals.items() %}when {{ name }} then '{{ words }}' {% endfor %}
    end || ' (rank correlation ' || round(greatest({{ totals | join(', ') }}), 2) || ')' as evidence
from correlated
where greatest({{ totals | join(', ') }}) > greatest(0.9, first_day, first_amount)
{% endmacro %}


{#- It is a date that often lies after the day on which the row is first used, and not by one of
    a few fixed terms, as the end of a trial would. -#}
{% macro dated_later(values) %}
select
    feature,
    count(*) as row_count,
    'it holds dates from after the customer or the row began, such as '
    || max(case when days_later > 0 then text_value end) as evidence
from {{ values }}
group by feature
having count(case when days_later > 0 then 1 end) > 0.05 * count(days_later)
    and count(distinct days_after_start) > least(12, count(days_later) / 10)
{% endmacro %}


{#- renews_at was moved forward at each renewal: it is the end date of nearly every leaver, and
    hardly anyone is seen to pass such a date and stay on the same plan. -#}
{% macro renewal_overwritten(terms, spells, run) %}
with ends as (
    select
        terms.renewal_day,
        terms.end_day,
        spells.status = 'churned' and spells.end_day = terms.end_day as is_gone,
        terms.renewal_day + {{ run.gap }} < least(spells.until_day, {{ run.as_of }})
        and coalesce(terms.plan = lead(terms.plan)
            over (partition by terms.customer_id order by terms.term_number), true) as is_renewed
    from {{ terms }} as terms
    inner join {{ spells }} as spells
        on terms.customer_id = spells.customer_id
        and terms.start_day >= spells.start_day and terms.start_day < spells.until_day
),

counts as (
    select
        count(renewal_day) as row_count,
        count(case when is_gone then 1 end) as leavers,
        count(case when is_gone and coalesce(abs(renewal_day - end_day) <= 31, true) then 1 end) as matching,
        count(case when is_renewed then 1 end) as renewed
    from ends
)

select
    'subscriptions:renews_at' as feature,
    row_count,
    'it is the end date, or empty, for ' || matching || ' of ' || leavers || ' leavers, and only '
    || renewed || ' rows were renewed past it' as evidence
from counts
where row_count > 0 and leavers >= 5 and matching >= 0.9 * leavers and renewed <= 0.1 * leavers
{% endmacro %}


{#- One select for each further column of a lifetimes table: nothing tells when it was measured. -#}
{% macro unvouched_columns(lifetimes) %}
    {% set selects = [] %}
    {% for column in churnhouse.further_columns(lifetimes) %}
        {% set select %}
        select
            {{ churnhouse.text(column.name) }} as feature,
            count(*) as row_count,
            {% if column.kind == 'number' -%}
            case when count(distinct own) > 2 and min(length) < max(length) and corr(own, length) > greatest(0.2, 3 / sqrt(count(*)))
                then 'it grows with the duration (rank correlation ' || round(corr(own, length), 2) || ')'
            end
            {%- else -%}
            cast(null as string)
            {%- endif %} as evidence
        from (
            select {{ churnhouse.mid_rank(column.sql) }} as own, {{ churnhouse.mid_rank('duration') }} as length
            from {{ lifetimes }}
            where problem is null and {{ column.sql }} is not null
        ) as ranked
        {% endset %}
        {% do selects.append(select) %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}
