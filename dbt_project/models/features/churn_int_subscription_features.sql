-- One row per snapshot with an earlier subscription row. An end or a notice counts only once
-- its day has passed.
{{ churnhouse.internal() }}
{% set terms = churnhouse.own('churn_int_terms') %}
{% set further = churnhouse.further_columns(terms) %}

with history as (
    select
        {{ churnhouse.all_but('terms', 'end_day, until_day, notice_day, end_reason') }},
        snapshots.snapshot_day,
        terms.until_day > snapshots.snapshot_day as is_covering,
        least(terms.until_day, snapshots.snapshot_day + 1) as until_day,
        case when terms.notice_day <= snapshots.snapshot_day then terms.notice_day end as notice_day,
        row_number() over (
            partition by snapshots.customer_id, snapshots.snapshot_day
            order by {{ churnhouse.main_term_first('snapshots.snapshot_day') }}
        ) as relevance
    from {{ churnhouse.own('churn_int_snapshot_days') }} as snapshots
    inner join {{ terms }} as terms
        on snapshots.customer_id = terms.customer_id and snapshots.snapshot_day >= terms.start_day
),

totals as (
    select
        customer_id,
        snapshot_day,
        snapshot_day - min(start_day) as days_since_first_term,
        count(*) as terms,
        sum(until_day - start_day) / (snapshot_day + 1 - min(start_day)) as share_of_days_covered,
        cast(sum(case when is_covering then monthly_amount end) as double) as monthly_amount,
        cast(max(monthly_amount) as double) as highest_amount,
        min_by(monthly_amount, case when relevance > 1 and monthly_amount is not null then relevance end)
            as previous_amount,
        max(case when relevance > 1 then until_day end) as previous_until_day,
        bool_or(is_covering and notice_day is not null) as has_given_notice,
        count(notice_day) as notices,
        snapshot_day - max(notice_day) as days_since_notice
    from history
    group by customer_id, snapshot_day
)

select
    {{ churnhouse.all_but('totals', 'previous_amount, previous_until_day') }},
    latest.plan,
    latest.auto_renew,
    {% for column in further %}
        {{ churnhouse.attribute_feature('latest', column, 'latest.snapshot_day') }},
    {% endfor %}
    cast(latest.monthly_amount - totals.previous_amount as double) as amount_change,
    latest.snapshot_day - latest.start_day as days_into_term,
    latest.start_day - totals.previous_until_day as days_between_terms,
    latest.renewal_day - latest.start_day as term_days,
    latest.renewal_day - latest.snapshot_day as days_to_renewal,
    latest.renewal_day - latest.snapshot_day <= {{ churnhouse.setting('horizon_days') }} as is_renewal_due,
    spells.spell_number,
    latest.snapshot_day - spells.start_day as days_into_spell
from totals
inner join history as latest
    on
        totals.customer_id = latest.customer_id and totals.snapshot_day = latest.snapshot_day
        and latest.relevance = 1
left join {{ churnhouse.own('churn_int_spells') }} as spells
    on
        latest.is_covering and latest.customer_id = spells.customer_id
        and latest.snapshot_day >= spells.start_day and latest.snapshot_day < spells.until_day
