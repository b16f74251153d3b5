-- One row per reason that is an event type: the customer's count and the mean, over the last
-- horizon if the customer stands out there, and else over all that the models read.
{{ churnhouse.internal('view') }}
{% set run = churnhouse.timeline() %}
{% set sample = churnhouse.own('churn_int_typical_inputs') %}

with reasons as (
    select
        *,
        substr(topic, length('event_type:') + 1) as event_type
    from {{ churnhouse.own('churn_int_reasons') }}
    where instr(topic, 'event_type:') = 1
),

{% for name, source in [('own_entries', 'explained'), ('all_entries', sample)] %}
    {% if loop.first %}
        explained as (
            select sequences.*
            from {{ churnhouse.own('churn_int_model_inputs') }} as sequences
            semi join reasons
                on sequences.customer_id = reasons.customer_id and sequences.snapshot_day = reasons.snapshot_day
        ),
    {% endif %}

    {{ name }} as (
        select
            customer_id,
            snapshot_day,
            entry['event_type'] as event_type,
            sum(case when entry['days_ago'] < {{ run.horizon }} then entry['quantity'] else 0 end) as recent,
            sum(entry['quantity']) as whole
        from (
            select
                customer_id,
                snapshot_day,
                {{ churnhouse.each_element('activity') }} as entry
            from {{ source }}
        ) as spread
        group by all
    ),
{% endfor %}

means as (
    select
        event_type,
        sum(recent) / (select count(*) from {{ sample }}) as recent,
        sum(whole) / (select count(*) from {{ sample }}) as whole
    from all_entries
    group by event_type
),

counts as (
    select
        reasons.customer_id,
        reasons.snapshot_day,
        reasons.topic,
        reasons.event_type,
        coalesce(own_entries.recent, 0) as recent,
        coalesce(own_entries.whole, 0) as whole,
        coalesce(means.recent, 0) as mean_recent,
        coalesce(means.whole, 0) as mean_whole
    from reasons
    left join own_entries
        on {{ churnhouse.same_keys(['customer_id', 'snapshot_day', 'event_type'], 'reasons', 'own_entries') }}
    left join means on reasons.event_type = means.event_type
),

judged as (
    select
        *,
        -- The lack of something rare is not remarkable.
        (recent > mean_recent or mean_recent >= 1)
        and abs(sqrt(recent) - sqrt(mean_recent)) >= 0.7 * abs(sqrt(whole) - sqrt(mean_whole)) as is_recent
    from counts
)

select
    customer_id,
    snapshot_day,
    topic,
    event_type,
    case when is_recent then {{ run.horizon }} else {{ run.history }} end as days,
    case when is_recent then recent else whole end as events,
    case when is_recent then mean_recent else mean_whole end as mean_events
from judged
