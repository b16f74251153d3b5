-- One row per member of every list, and one of rank 0 for the list itself, so that an empty list
-- can replace a full one. Lasting state: a full refresh leaves it alone. A list is never made
-- again once it was sent, or once a later one exists.
{{ churnhouse.lasting() }}
{% set run = churnhouse.timeline() %}
{% set sent = churnhouse.own('churn_int_sent_contacts') %}

with today as (
    select * from {{ churnhouse.own('churn_int_new_contacts') }}
    union all
    {{ churnhouse.contact_rows({'list_day': run.as_of, 'contact_rank': 0}) }}
)

select
    {{ churnhouse.all_but('today', 'sent_day') }},
    cast({{ run.as_of if run.as_of in churnhouse.setting('mark_sent') else 'null' }} as integer) as sent_day
from today
anti join {{ sent }} as sent on today.list_day = sent.list_day
{% if is_incremental() %}
    anti join {{ this }} as stored
        on
            today.list_day = stored.list_day
            and stored.list_day < (select max(newest.list_day) from {{ this }} as newest)

    union all

    select sent.*
    from {{ sent }} as sent
    semi join {{ this }} as stored on sent.list_day = stored.list_day and stored.sent_day is null
{% endif %}
