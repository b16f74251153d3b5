-- depends_on: {{ churnhouse.own('churn_predictions') }}
{{ churnhouse.public_table() }}

with validation as (
    select
        model_id,
        avg(value order by fold) as roc_auc
    from {{ churnhouse.own('churn_model_metrics') }}
    where split = 'validation' and slice = 'all' and metric = 'roc_auc'
    group by model_id
),

ranked as (
    select
        current_fits.model_id,
        churn_provider(current_fits.model_id, '{{ churnhouse.setting("device") }}') as provider,
        row_number() over (
            order by validation.roc_auc desc nulls last, current_fits.model_name != 'recency'
        ) = 1 as is_champion
    from {{ churnhouse.own('churn_int_current_fits') }} as current_fits
    left join validation on current_fits.model_id = validation.model_id
),

all_fits as (
    select * from {{ churnhouse.own('churn_int_fits') }}
    union all
    select * from {{ churnhouse.own('churn_int_attempts') }}
    where status != 'trained'
)

select
    all_fits.model_id,
    all_fits.model_name,
    case
        when all_fits.status = 'trained' and ranked.model_id is null then 'retired' else all_fits.status
    end as status,
    all_fits.reason,
    {{ churnhouse.date_of('all_fits.trained_through_day') }} as trained_through,
    coalesce(ranked.is_champion, false) as is_champion,
    ranked.provider,
    all_fits.trained_at,
    all_fits.examples,
    all_fits.details,
    all_fits.definition_hash
from all_fits
left join ranked on all_fits.model_id = ranked.model_id
