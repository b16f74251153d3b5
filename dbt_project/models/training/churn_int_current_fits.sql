-- One row per model: the fit that scores today.
{{ churnhouse.internal('view') }}
{% set fits = churnhouse.own('churn_int_fits') %}
{% set champion = churnhouse.setting('champion') or '' %}
{% set pinned = champion if '-' in champion else none %}
{% if execute and pinned and not run_query(churnhouse.latest_generation(fits, 'model_id', pinned)) %}
    {% do churnhouse.fail('champion is ' ~ pinned ~ ', but no such fit was trained with these settings and columns, '
        ~ 'on data up to this as_of, or it was pruned. churn_models lists the fits.') %}
{% endif %}

with generation as ({{ churnhouse.latest_generation(fits, '*', pinned) }})

select
    *,
    row_number() over (
        order by model_name = {{ churnhouse.text(champion.split('-')[0]) }} desc, is_best desc
    ) = 1 as is_champion
from generation
