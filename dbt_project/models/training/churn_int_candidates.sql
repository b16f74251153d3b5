-- One row per customer and past day that training may draw on; none if no training is due.
-- It takes everyone at risk at any step of the sequence: taking only those at risk at the last
-- would teach the earlier outputs that nobody leaves for good.
{{ churnhouse.internal() }}
{% set run = churnhouse.timeline() %}
{% set plan = churnhouse.own('churn_int_training_plan') %}
{% set given = churnhouse.own('churn_int_given_labels') %}
{% set windows = churnhouse.own('churn_int_risk_windows') %}
{% set spells = churnhouse.own('churn_int_spells') %}
{% set is_due = execute and run_query('select is_due from ' ~ plan)[0][0] %}
{% set has_long_log = run.has_events and run.as_of - run.first_event_day >= 3 * run.label_days %}
{% set most_rows, most_horizons = 1000000, 48 %}
{#- Seven days in each horizon, so that every weekday is among them. #}
{% set phases = [7, run.horizon] | min or 1 %}

with
{% if run.has_labels %}
    everyone as (
        select
            customer_id,
            label_day as snapshot_day,
            {{ churnhouse.stable_hash('customer_id') }} as customer_hash
        from {{ given }}
        where {{ is_due }} and not is_scored
    ),
{% else %}
    earliest as (
        select
            greatest(
                {{ run.first_day }},
                {% if run.has_subscriptions %}
                    -- A table that begins with survivors alone says nothing of who leaves.
                    min(end_day) - {{ run.horizon }},
                {% endif %}
                {% if not run.has_subscriptions or has_long_log %}
                    {{ run.first_event_day + run.horizon - 1 }},
                {% endif %}
                {{ run.as_of - run.label_days - most_horizons * run.horizon }}
            ) as snapshot_day
        {% if run.has_subscriptions %}from {{ spells }}{% endif %}
    ),

    grid as (
        select
            {{ run.as_of - run.label_days }}
            - cast(floor(ticks.tick * {{ run.horizon }} / {{ phases }}) as integer) as snapshot_day
        from (select {{ churnhouse.each_integer(0, most_horizons * phases) }} as tick) as ticks
    ),

    -- Each window reaches as far forward as the sequences that hold one of its days; it stops
    -- where the customer's next one begins, so that no day is taken twice.
    reaches as (
        select
            customer_id,
            from_day,
            {{ churnhouse.stable_hash('customer_id') }} as customer_hash,
            least(
                max(until_day) over forward + {{ (run.snapshots - 1) * run.horizon }},
                lead(from_day) over forward
            ) as reach_day
        from {{ windows }}
        where {{ is_due }}
        window forward as (partition by customer_id order by from_day, until_day)
    ),

    everyone as {{ churnhouse.each_time() }} (
        select
            reaches.customer_id,
            grid.snapshot_day,
            reaches.customer_hash
        from reaches
        inner join grid on reaches.from_day <= grid.snapshot_day and reaches.reach_day > grid.snapshot_day
        inner join earliest on grid.snapshot_day >= earliest.snapshot_day
    ),
{% endif %}

sampling as (
    select least(1, {{ most_rows }} / count(*)) as share from everyone
),

drawn as (
    select
        everyone.*,
        {{ churnhouse.uniform('everyone.customer_hash', 'everyone.snapshot_day') }} / sampling.share as draw
    from everyone
    cross join sampling
)

select * from drawn
where draw < 1
