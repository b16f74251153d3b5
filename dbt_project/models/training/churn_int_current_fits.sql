-- One row per model family: the fit that scores today.
{{ churnhouse.internal() }}

select
    fits.model_id,
    fits.model_name
from {{ churnhouse.own('churn_int_fits') }} as fits
inner join {{ churnhouse.own('churn_int_training_plan') }} as plan on {{ churnhouse.is_valid_fit() }}
where {{ churnhouse.is_one_of('fits.model_name', churnhouse.wanted_models()) }}
qualify row_number() over (
    partition by fits.model_name order by fits.trained_through_day desc, fits.trained_at desc
) = 1
