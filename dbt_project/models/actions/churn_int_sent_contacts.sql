-- One row per member of a kept list that is marked as sent, now or by an earlier run.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set stored = churnhouse.stored('churn_int_contact_history') %}
{% set marked = churnhouse.setting('mark_sent') %}
{% set kept = run_query('select distinct list_day from ' ~ stored ~ ' order by 1').columns[0].values()
    if stored else [] %}
{% for day in marked if execute and day != run.as_of and day not in kept %}
    {% do churnhouse.fail('mark_sent names ' ~ churnhouse.day_as_text(day) ~ ', but no list was made as of that day. '
        ~ 'Give the as_of_date of the list in churn_contact_list'
        ~ (': the newest is ' ~ churnhouse.day_as_text(kept[-1]) if kept else '') ~ '.') %}
{% endfor %}

{% if stored %}
    select
        {{ churnhouse.all_but('kept', 'sent_day') }},
        coalesce(kept.sent_day, greatest(kept.list_day, {{ run.as_of }})) as sent_day
    from {{ stored }} as kept
    where kept.sent_day is not null or kept.list_day in ({{ marked | join(', ') or 'null' }})
{% else %}
    {{ churnhouse.contact_rows() }}
    where false
{% endif %}
