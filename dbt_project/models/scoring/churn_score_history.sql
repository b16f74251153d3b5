-- Lasting state: a full refresh leaves it alone. A run rewrites whole dates: those that it
-- scored, and those on which an outcome has become known.
{{ churnhouse.lasting() }}
{% set run = churnhouse.timeline() %}
{% set last_known = churnhouse.date_of(run.as_of - run.label_days) %}
{#- Late events can still overturn an outcome, so the last horizon's are looked at again. #}
{% set is_pending = ('true' if run.has_labels else 'history.as_of_date <= ' ~ last_known)
    ~ ' and (history.churned is null or history.as_of_date > ' ~ last_known ~ ' - ' ~ run.horizon ~ ')' %}
{% set replaced_by = ['as_of_date', 'customer_id'] if run.has_labels else ['as_of_date'] %}

with today as (
    select
        scores.customer_id,
        scores.as_of_date,
        scores.horizon_days,
        scores.churn_probability,
        scores.model_id,
        cast(null as boolean) as churned,
        settings.label_rule_hash,
        {{ churnhouse.format_of('churn_score_history') }} as format_version
    from {{ churnhouse.own('churn_scores') }} as scores
    cross join {{ churnhouse.own('churn_int_settings') }} as settings
    {% if is_incremental() %}
        -- A what-if run on a past date, under another definition, leaves that date's record alone.
        anti join {{ this }} as stored
            on
                scores.as_of_date = stored.as_of_date and settings.label_rule_hash != stored.label_rule_hash
                and stored.as_of_date < (select max(newest.as_of_date) from {{ this }} as newest)
    {% endif %}
),

{% if is_incremental() %}
    touched as (
        select as_of_date from today
        union distinct
        select history.as_of_date from {{ this }} as history
        where {{ is_pending }}
    ),
{% endif %}

history as (
    select
        *,
        true as is_new
    from today
    {% if is_incremental() %}
        union all
        select
            stored.*,
            false as is_new
        from {{ this }} as stored
        semi join touched on stored.as_of_date = touched.as_of_date
        -- With labels, a date is scored a few customers at a time.
        anti join today on {{ churnhouse.same_keys(replaced_by, 'stored', 'today') }}
    {% endif %}
),

-- A score is judged only by the rule that it was made for.
pending as (
    select
        history.customer_id,
        {{ churnhouse.day_of('history.as_of_date') }} as snapshot_day
    from history
    inner join {{ churnhouse.own('churn_int_settings') }} as settings
        on history.label_rule_hash = settings.label_rule_hash
    where {{ is_pending }}
),

outcomes as ({{ churnhouse.labelled('pending', run) }})

select
    history.customer_id,
    history.as_of_date,
    history.horizon_days,
    history.churn_probability,
    history.model_id,
    coalesce(outcomes.churned, history.churned) as churned,
    history.label_rule_hash,
    history.format_version
from history
left join outcomes
    on
        history.customer_id = outcomes.customer_id
        and {{ churnhouse.day_of('history.as_of_date') }} = outcomes.snapshot_day
qualify bool_or(
    history.is_new or coalesce(outcomes.churned, history.churned) is distinct from history.churned
) over (partition by history.as_of_date)
