-- A row if the new generation's best model is clearly worse than the incumbent's, on labels that
-- neither has seen; or if this run could train fewer models than the incumbent's did.
-- The new one is judged by its last backtest, from before the final refit.
-- depends_on: {{ churnhouse.own('churn_int_training_plan') }}
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set new_fits = churnhouse.own('churn_int_new_fits') %}
{% set stored = churnhouse.stored('churn_int_fits') %}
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

assessments as ({{ churnhouse.assessments('unseen', incumbents if best else []) }}),

incumbent as ({{ churnhouse.predictions('assessments', incumbents if best else []) }}),

paired as (
    select
        challenger.customer_id,
        challenger.churned,
        challenger.weight,
        challenger.probability as new_probability,
        incumbent.probability as old_probability
    from challenger
    inner join incumbent
        on challenger.customer_id = incumbent.customer_id and challenger.snapshot_day = incumbent.snapshot_day
    where incumbent.model_id = '{{ best.model_id if best }}'
),

-- A backtest ends earlier than the incumbent's training did, and the refit will catch up. So
-- both are first moved to the rows' own base rate.
odds as (
    select
        *,
        {% for name in ['new_probability', 'old_probability'] %}
            {{ name }} / (1 - {{ name }})
            * sum(weight * (1 - {{ name }})) over () / sum(weight * {{ name }}) over () as {{ name }}_odds,
        {% endfor %}
        (sum(case when churned then weight else 0 end) over () + 0.5)
        / (sum(case when churned then 0 else weight end) over () + 0.5) as base_odds
    from paired
),

customers as (
    select
        {% for name in ['new', 'old'] %}
            {% set odds = '(base_odds * ' ~ name ~ '_probability_odds)' %}
            sum(weight * ln(1 + case when churned then 1 / {{ odds }} else {{ odds }} end)) as {{ name }}_loss,
        {% endfor %}
        customer_id
    from odds
    group by customer_id
)

select
    'Its log loss was ' || round(100 * (sum(new_loss) / sum(old_loss) - 1), 1)
    || '% above that of {{ best.model_id if best }} on ' || count(*)
    || ' customers whose outcomes neither had seen. To use it anyway, set retrain.' as reason
from customers
-- The 2% allows for the same handicap.
having
    sum(new_loss - old_loss) > greatest(
        0.02 * sum(old_loss), {{ churnhouse.z95() }} * sqrt(count(*) * var_samp(new_loss - old_loss))
    )

union all

select 'Too little data is left to train the other models, so the earlier fits stay in use.' as reason
from {{ new_fits }}
having count(*) < {{ incumbents | length }}
