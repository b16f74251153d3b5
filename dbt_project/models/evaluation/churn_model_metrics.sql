{{ churnhouse.public_table() }}

with sliced as (
    select
        *,
        'all' as slice
    from {{ churnhouse.own('churn_int_held_out') }}
),

metrics as (
    {{ churnhouse.classification_metrics('sliced', ['model_id', 'model_name', 'split', 'fold', 'slice']) }}
)

select * from metrics
