-- One row per customer and segment name: the period of their first spell, and their segment in
-- it. Keeping that segment for good is what lets cohorts and revenue add up from period to period.
{{ churnhouse.internal('view') }}

select
    spells.customer_id,
    calendar.period_number as cohort_period,
    segments.segment_name,
    segments.segment_value
from {{ churnhouse.own('churn_int_spells') }} as spells
inner join {{ churnhouse.own('churn_int_calendar') }} as calendar
    on spells.start_day = calendar.calendar_day
inner join {{ churnhouse.own('churn_int_segments') }} as segments
    on spells.customer_id = segments.customer_id and calendar.period_number = segments.period_number
where spells.spell_number = 1
