-- One row per member of today's list. The holdout comes on top of contact_capacity, since nobody
-- has to contact it.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set has_money = run.has_revenue or run.has_amounts %}
{% set cost = churnhouse.setting('contact_cost') if has_money else 0 %}
{% set rested_since = run.as_of - churnhouse.setting('cooldown_days') %}

-- Control groups rest too, or the next list would spoil the comparison.
with barred as (
    select customer_id from {{ churnhouse.own('churn_int_do_not_contact') }}
    union all
    select customer_id from {{ churnhouse.own('churn_int_campaigns') }}
    where assigned_day > {{ rested_since }}
    union all
    select customer_id from {{ churnhouse.own('churn_int_sent_contacts') }}
    where sent_day > {{ rested_since }} and list_day <= {{ run.as_of }}
),

candidates as (
    select
        scores.customer_id,
        scores.snapshot_day,
        scores.churn_probability,
        {{ 'coalesce(scores.value, 0)' if has_money else 'scores.value' }}
        * {{ churnhouse.setting('saved_horizons') }} as value,
        {{ churnhouse.stable_hash("'holdout ' || scores.customer_id") }} as customer_hash
    from {{ churnhouse.own('churn_int_champion_scores') }} as scores
    anti join barred on scores.customer_id = barred.customer_id
    {% if run.has_labels %}
        qualify scores.snapshot_day = max(scores.snapshot_day) over (partition by scores.customer_id)
    {% endif %}
),

valued as (
    select
        candidates.*,
        rate.*,
        candidates.churn_probability * coalesce(candidates.value, 1) * rate.save_rate - {{ cost }} as expected_gain,
        {{ churnhouse.uniform('candidates.customer_hash', run.as_of) }}
        < {{ churnhouse.setting('holdout_share') }} as is_held_out
    from candidates
    cross join {{ churnhouse.own('churn_int_save_rate') }} as rate
),

chosen as (
    select
        *,
        row_number() over best_first as contact_rank
    from valued
    where expected_gain > 0
    window best_first as (order by expected_gain desc, customer_id asc)
    qualify
        count(case when not is_held_out then 1 end) over best_first + cast(is_held_out as integer)
        <= {{ churnhouse.setting('contact_capacity') }}
)

{{ churnhouse.contact_rows({
    'list_day': run.as_of, 'contact_rank': 'chosen.contact_rank', 'customer_id': 'chosen.customer_id',
    'snapshot_day': 'chosen.snapshot_day', 'arm': "case when chosen.is_held_out then 'control' else 'contact' end",
    'expected_gain': 'chosen.expected_gain', 'churn_probability': 'chosen.churn_probability', 'value': 'chosen.value',
    'save_rate': 'chosen.save_rate', 'save_rate_source': 'chosen.save_rate_source', 'cost': cost,
    'reason': "coalesce(reasons.reason, 'No single warning sign')",
}) }}
from chosen
left join {{ churnhouse.own('churn_score_reasons') }} as reasons
    on
        chosen.customer_id = reasons.customer_id and reasons.reason_rank = 1
        and chosen.snapshot_day = {{ churnhouse.day_of('reasons.as_of_date') }}
