-- One row per fit ever trained. This is lasting state: a full refresh leaves it alone.
{{ config(
    materialized='incremental', schema='churn_internal', full_refresh=false,
    unique_key='model_id', incremental_strategy='delete+insert'
) }}

with challenge as (
    select max(reason) as reason from {{ churnhouse.own('churn_int_challenge') }}
)

select
    {{ churnhouse.all_but('fits', 'status, reason') }},
    case when challenge.reason is null then 'trained' else 'rejected' end as status,
    coalesce(case when fits.is_best then challenge.reason end, fits.reason) as reason
from {{ churnhouse.own('churn_int_new_fits') }} as fits
cross join challenge
