{#- Every check of churn_data_quality: its severity, and what is done about it. -#}
{% macro quality_checks() %}
    {{ return({
        'missing_id': ('warning', 'Set aside: the row has no id.'),
        'missing_date': ('warning', 'Set aside: the date is empty or cannot be read.'),
        'stray_date': ('warning', 'Set aside: the date lies far from all the others, or in the future. If it is right, set as_of.'),
        'after_as_of': ('info', 'Not used: the row is dated after as_of.'),
        'repeated_row': ('warning', 'Counted once.'),
        'merged_alias': ('info', 'Merged with the row of the customer that this alias belongs to.'),
        'end_before_start': ('warning', 'Set aside: the row ends before it starts.'),
        'unreadable_end': ('warning', 'Set aside: the end date cannot be read.'),
        'unreadable_value': ('warning', 'The row was kept, and the value taken as empty.'),
        'placeholder_date': ('warning', 'The row was kept, and the date, from before 1971, taken as empty.'),
        'negative_quantity': ('warning', 'Counted as that many events, without the sign.'),
        'unreadable_label': ('warning', 'Set aside: churned must be 1/0, true/false, yes/no or empty.'),
        'unknown_split': ('warning', 'Set aside: split must be train, validation, test or empty.'),
        'conflicting_labels': ('warning', 'Set aside: one customer and date has both outcomes.'),
        'unreadable_duration': ('warning', 'Set aside: the duration is empty or not a number.'),
        'negative_duration': ('warning', 'Set aside: the duration is negative.'),
        'unreadable_flag': ('warning', 'Set aside: churned must be 1/0, true/false or yes/no.'),
        'entry_not_before_end': ('warning', 'Set aside: it ends no later than it enters, so it was never at risk.'),
        'repeated_id': ('warning', 'Kept as a further lifetime, with a number after its id.'),
        'unvouched_column': ('info', 'Not used by the models. If it was known when the lifetime began, name it in keep_features.'),
        'shared_alias': ('warning', 'Not merged: the alias belongs to several customers.'),
        'alias_loop': ('warning', 'Not merged: the chain of aliases leads round in a circle.'),
        'unknown_customer': ('warning', 'Kept, with empty attributes. If that is most of them, look for lost leading zeros. The count is of customers.'),
        'no_subscription': ('info', 'Kept in the activity tables, but never at risk. The count is of customers.'),
        'no_history': ('warning', 'Kept, though they were never active or subscribed. The count is of customers.'),
        'value_never_seen': ('warning', 'No row has this value, so it has no effect. Check its spelling.'),
        'outage': ('warning', 'The count is of days with almost no events. They do not count as silence in scores, '
            ~ 'and labels that depend on them are not used. Set detect_outages to false to take them as they are.'),
        'volume_drop': ('warning', 'Taken as real, so many customers look silent. Check that tracking is whole. The count is of days.'),
        'no_end_dates': ('warning', 'Taken as it is, so nobody has left. Check that the table includes ended subscriptions.'),
        'stale_data': ('warning', 'Taken as that many days in which nobody left. If the export is older than as_of, set as_of to its date.'),
        'as_of_behind': ('warning', 'Not used: these start or end over a month after as_of, which came from the data. '
            ~ 'If the table is complete up to a later day, set as_of to it.'),
        'leaking_column': ('warning', 'Left out of the features, because it seems to be written after the outcome. '
            ~ 'If it was known in time, name it in keep_features.'),
        'kept_column': ('info', 'Used because keep_features names it, though it seems to be written after the outcome.'),
        'nothing_to_score': ('warning', 'Nobody was scored. Add rows with an empty churned, or with split = test.'),
        'simulated_data': ('info', 'These customers are simulated. No figure here describes a real business.'),
    }) }}
{% endmacro %}
