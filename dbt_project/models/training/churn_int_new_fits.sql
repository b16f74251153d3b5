-- One row per fit of this run, the failed ones too. Together they are a generation, whose id
-- hashes their content. The best is chosen on the validation folds alone.
{{ churnhouse.internal() }}
{% set is_forest = "trained.status = 'trained' and "
    ~ churnhouse.is_one_of('trained.model_name', churnhouse.survival_models()) %}

with trained as (
    select * from {{ churnhouse.own('churn_int_attempts') }}
    where status != 'skipped'
),

validation as (
    select
        *,
        cast(null as double) as threshold
    from ({{ churnhouse.entries('trained', 'held_out', id='model_name') }}) as held_out
    where split = 'validation'
),

by_fold as ({{ churnhouse.classification_metrics('validation', ['model_name', 'fold'], ['roc_auc']) }}),

ranking as (
    select
        model_name,
        round(avg(value), 9) as roc_auc,
        round(sqrt(sum(power((value - value_low) / {{ churnhouse.z95() }}, 2))) / count(*), 9) as standard_error
    from by_fold
    group by model_name
),

-- The forests are compared on the earliest split that there is: a lifetimes table has only test.
curves as (
    select
        model_name,
        round(avg(value), 9) as integrated_brier
    from ({{ churnhouse.entries('trained', 'metrics', id='model_name') }}) as metrics
    where slice = 'all' and metric = 'integrated_brier'
    group by model_name, split
    qualify row_number() over (partition by model_name order by split desc) = 1
),

generation as (
    select
        plan.format_version,
        plan.definition_hash,
        plan.columns_hash,
        plan.as_of as trained_through_day,
        substr(md5(concat(
            plan.format_version, plan.definition_hash, plan.columns_hash, plan.as_of,
            (select {{ churnhouse.in_words('coalesce(trained.content_hash, trained.model_name)') }} from trained)
        )), 1, 12) as generation
    from {{ churnhouse.own('churn_int_training_plan') }} as plan
)

select
    trained.model_name || '-' || generation.generation as model_id,
    {{ churnhouse.all_but('trained', 'content_hash') }},
    generation.*,
    {{ churnhouse.run_time() }} as trained_at,
    row_number() over (
        order by
            trained.status = 'trained' desc,
            -- If none is clearly better than chance, the simplest wins.
            trained.model_name = 'recency' or ranking.roc_auc > 0.5 + 3 * ranking.standard_error desc nulls last,
            -- A single model that just beats the blend is more likely lucky than better.
            ranking.roc_auc
            + case when trained.model_name = 'blend' then ranking.standard_error else 0 end desc nulls last,
            curves.integrated_brier asc nulls last,
            trained.model_name asc
    ) = 1 as is_best,
    -- A label of the user's own says nothing of what follows its horizon, so there are no curves.
    {{ churnhouse.timeline().has_labels == 0 }}
    and {{ is_forest }}
    and row_number() over (
        order by
            ({{ is_forest }}) desc,
            curves.integrated_brier asc nulls last,
            trained.model_name asc
    ) = 1 as is_best_forest
from trained
cross join generation
left join ranking on trained.model_name = ranking.model_name
left join curves on trained.model_name = curves.model_name
