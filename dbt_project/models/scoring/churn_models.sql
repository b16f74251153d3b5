-- depends_on: {{ churnhouse.own('churn_predictions') }}
{{ churnhouse.public_table() }}

with chance as (
    select model_id
    from {{ churnhouse.own('churn_model_metrics') }}
    where slice = 'all' and metric in ('roc_auc', 'c_index')
    group by model_id, split, metric
    having
        avg(value) - 0.5 <= sqrt(sum(power(value - value_low, 2))) / count(*)
        and (metric = 'roc_auc' or {{ churnhouse.timeline().has_lifetimes == 1 }})
)

select
    fits.model_id,
    fits.model_name,
    case
        when today.model_id is not null then 'trained'
        when fits.status = 'trained' then 'retired'
        else fits.status
    end as status,
    nullif(concat_ws(
        ' ',
        fits.reason,
        case
            when fits.model_id in (select chance.model_id from chance)
                then 'On held-out rows it is not clearly better than chance.'
        end
    ), '') as reason,
    {{ churnhouse.date_of('fits.trained_through_day') }} as trained_through,
    coalesce(today.is_champion, false) as is_champion,
    coalesce(today.is_best_forest, false) as gives_curves,
    churn_provider(today.model_id, '{{ churnhouse.setting("device") }}') as provider,
    fits.trained_at,
    fits.examples,
    fits.details,
    fits.definition_hash
from {{ churnhouse.own('churn_int_fits') }} as fits
left join {{ churnhouse.own('churn_int_current_fits') }} as today on fits.model_id = today.model_id

union all

select
    model_name || '-' || status as model_id,
    model_name,
    status,
    reason,
    null as trained_through,
    false as is_champion,
    false as gives_curves,
    null as provider,
    null as trained_at,
    null as examples,
    null as details,
    null as definition_hash
from {{ churnhouse.own('churn_int_attempts') }}
where status = 'skipped'
