-- One row per customer and day scored: each model's probability, and the champion's reasons.
{{ churnhouse.internal() }}
{% set champion = churnhouse.current_fit('is_champion') %}

{{ churnhouse.assessments(
    churnhouse.own('churn_int_scored_inputs'), churnhouse.current_fits(), champion if churnhouse.setting('reasons') else ''
) }}
