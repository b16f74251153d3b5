-- A row if the new generation's best model is clearly worse than the incumbent's, on labels that
-- neither has seen. The new one is judged by its last backtest, from before the final refit.
-- depends_on: {{ churnhouse.own('churn_int_training_plan') }}
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set new_fits = churnhouse.own('churn_int_new_fits') %}
{% set stored = churnhouse.stored_fits() %}
{% set incumbents = [] %}
{% if stored and not churnhouse.setting('retrain') and run_query('select 1 from ' ~ new_fits) %}
    {% set columns = 'model_name, model_id, is_best, trained_through_day' %}
    {% set incumbents = run_query(churnhouse.latest_generation(stored, columns)) %}
{% endif %}
{% set best = incumbents | selectattr('is_best') | first if incumbents | length > 1 %}
{#- The last snapshot whose label the incumbent could have learned. #}
{% set seen_day = best.trained_through_day - (0 if run.has_labels else run.label_days) if best else run.as_of %}

with challenger as (
    select held_out.*
    from ({{ churnhouse.entries(new_fits, 'held_out') }}) as held_out
    inner join {{ new_fits }} as fits on held_out.model_id = fits.model_id and fits.is_best
    where held_out.snapshot_day > {{ seen_day }}
    qualify held_out.fold = max(held_out.fold) over ()
),

unseen as (
    select inputs.*
    from {{ churnhouse.own('churn_int_model_inputs') }} as inputs
    inner join challenger
        on inputs.customer_id = challenger.customer_id and inputs.snapshot_day = challenger.snapshot_day
),

incumbent as ({{ churnhouse.predictions('unseen', incumbents if best else []) }}),

customers as (
    select
        sum(challenger.weight) as weight,
        sum(challenger.weight * case
            when challenger.churned then ln(incumbent.probability / challenger.probability)
            else ln((1 - incumbent.probability) / (1 - challenger.probability))
        end) as extra_loss
    from challenger
    inner join incumbent
        on challenger.customer_id = incumbent.customer_id and challenger.snapshot_day = incumbent.snapshot_day
    where incumbent.model_id = '{{ best.model_id if best }}'
    group by challenger.customer_id
)

select
    'Its log loss was ' || round(sum(extra_loss) / sum(weight), 4)
    || ' above that of {{ best.model_id if best }} on ' || count(*)
    || ' customers whose outcomes neither had seen. To use it anyway, set retrain.' as reason
from customers
having sum(extra_loss) > {{ churnhouse.z95() }} * sqrt(count(*) * var_samp(extra_loss))
