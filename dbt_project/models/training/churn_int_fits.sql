-- One row per fit ever trained, or that failed. A pruned fit keeps its row, without the bulky parts.
{{ churnhouse.lasting() }}
{% set new_fits = churnhouse.own('churn_int_new_fits') %}
{% set unneeded = churnhouse.own('churn_int_unneeded_fits') %}

with challenge as (
    select max(reason) as reason from {{ churnhouse.own('churn_int_challenge') }}
)

select
    {{ churnhouse.all_but('fits', 'status, reason') }},
    case when challenge.reason is not null and fits.status = 'trained' then 'rejected' else fits.status end as status,
    coalesce(case when fits.is_best then challenge.reason end, fits.reason) as reason
from {{ new_fits }} as fits
cross join challenge

{% if is_incremental() %}
    union all
    select
        {% for column in churnhouse.describe(new_fits) if column.name not in ['status', 'reason'] %}
            {{ 'null' if column.kind == 'nested' or column.name in ['encoding', 'guide'] else 'fits.' ~ column.name }}
                as {{ column.name }},
        {% endfor %}
        'pruned' as status,
        fits.reason
    from {{ this }} as fits
    semi join {{ unneeded }} as unneeded on fits.generation = unneeded.generation
    where fits.status != 'failed'
{% endif %}
