{#- A date that was written later. docs/data-quality.md says what the leak check can and cannot find.
    Each sign selects feature, row_count and evidence. -#}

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
