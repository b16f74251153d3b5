-- One row per generation to prune. Kept are the five newest, the one in use, the pinned one, and
-- any whose scores still await their outcome: so a run that leaves a setting out loses nothing.
-- depends_on: {{ churnhouse.own('churn_int_training_plan') }}
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set new_fits = churnhouse.own('churn_int_new_fits') %}
{% set stored = churnhouse.stored('churn_int_fits') or new_fits %}
{% set history = churnhouse.stored('churn_score_history') %}

with generations as (
    select
        generation,
        row_number() over (order by max(trained_at) desc, generation asc) as newness
    from {{ stored }}
    where status in ('trained', 'rejected')
    group by generation
),

needed as (
    {{ churnhouse.latest_generation(stored, 'model_id') }}
    union all
    select model_id from {{ new_fits }}
    union all
    select {{ churnhouse.text(churnhouse.setting('champion') or '') }} as model_id
    {% if history %}
        union all
        select distinct scores.model_id
        from {{ history }} as scores
        where scores.as_of_date > (select max(newest.as_of_date) from {{ history }} as newest) - {{ run.label_days }}
    {% endif %}
)

select generations.generation
from generations
anti join needed on generations.generation = split_part(needed.model_id, '-', 2)
where generations.newness > 5
