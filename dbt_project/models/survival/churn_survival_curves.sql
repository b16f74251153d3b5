{{ churnhouse.public_table() }}

{{ churnhouse.kaplan_meier(
    churnhouse.own('churn_int_segment_lifetimes'), by=['segment_name', 'segment_value'], entry='entry'
) }}
