-- One row per fit ever trained. This is lasting state: a full refresh leaves it alone.
{{ config(
    materialized='incremental', schema='churn_internal', full_refresh=false,
    unique_key='model_id', incremental_strategy='delete+insert'
) }}

select *
from {{ churnhouse.own('churn_int_attempts') }}
where status = 'trained'
