{#- What held for a customer on a given day. -#}

{#- Joins `customers` (churn_int_customers) to the version that was valid on `day`. -#}
{% macro version_on(customer_id, day) -%}
    {{ customer_id }} = customers.customer_id
    and {{ day }} >= customers.from_day and {{ day }} < customers.until_day
{%- endmacro %}


{#- Orders the `terms` begun by `day` so that the one that best describes the customer is first:
    the dearest that covers the day, else the newest. -#}
{% macro main_term_first(day) -%}
    terms.until_day > {{ day }} desc,
    case when terms.until_day > {{ day }} then terms.monthly_amount end desc nulls last,
    terms.term_number desc
{%- endmacro %}


{#- The label rule. Selects `churned` for those (customer_id, snapshot_day) of `snapshots` where
    the customer was at risk and the outcome is known by as_of. -#}
{% macro labelled(snapshots, run) %}
    {% set given = churnhouse.own('churn_int_given_labels') %}
    {% set windows = churnhouse.own('churn_int_risk_windows') %}
    {% set spells = churnhouse.own('churn_int_spells') %}
    {% set breaks = churnhouse.own('churn_int_breaks') %}
    {% set calendar = churnhouse.own('churn_int_calendar') %}

    {% if run.has_labels %}
    select
        wanted.customer_id,
        wanted.snapshot_day,
        given.churned
    from {{ snapshots }} as wanted
    inner join {{ given }} as given
        on wanted.customer_id = given.customer_id and wanted.snapshot_day = given.label_day
    where given.churned is not null

    {% else %}
    select
        wanted.customer_id,
        wanted.snapshot_day,
        {% if run.has_subscriptions -%}
        outcome.status = 'churned' and outcome.end_day <= wanted.snapshot_day + {{ run.horizon }}
        {%- else -%}
        outcome.customer_id is not null
        {%- endif %} as churned
    from {{ snapshots }} as wanted
    semi join {{ windows }} as windows
        on wanted.customer_id = windows.customer_id
        and wanted.snapshot_day >= windows.from_day and wanted.snapshot_day < windows.until_day
    {% if run.has_subscriptions -%}
    inner join {{ spells }} as outcome
        on wanted.customer_id = outcome.customer_id
        and wanted.snapshot_day >= outcome.start_day and wanted.snapshot_day < outcome.until_day
    where wanted.snapshot_day + {{ run.label_days }} <= {{ run.as_of }}
    {%- else -%}
    left join {{ breaks }} as outcome
        on wanted.customer_id = outcome.customer_id and wanted.snapshot_day >= outcome.last_day
        and wanted.snapshot_day + {{ run.horizon }} < coalesce(outcome.next_day, {{ run.as_of + 1 }})
    -- The calendar ends at as_of, so an unfinished window finds no last day.
    inner join {{ calendar }} as opens on wanted.snapshot_day = opens.calendar_day
    inner join {{ calendar }} as closes on wanted.snapshot_day + {{ run.horizon }} = closes.calendar_day
    -- Silence says little when a fifth of the window was not tracked.
    where closes.tracked_day - opens.tracked_day > 0.8 * {{ run.horizon }}
    {%- endif %}
    {% endif %}
{% endmacro %}


{#- One of the user's further columns as a feature. A date becomes the days since it. -#}
{% macro attribute_feature(alias, column, day) -%}
    {%- set value = alias ~ '.' ~ column.sql -%}
    {{ day ~ ' - ' ~ churnhouse.day_of(value) if column.kind == 'date' else value }} as {{ column.sql }}
{%- endmacro %}


{#- The money that the customer of a snapshot brings in one horizon; null without money. -#}
{% macro horizon_value(alias, run) -%}
    {%- if run.has_revenue -%}
        greatest({{ alias }}.monthly_amount * {{ run.horizon }} / 30, 0)
    {%- elif run.has_amounts -%}
        greatest({{ alias }}.amount_per_horizon, 0)
    {%- else -%}
        null
    {%- endif -%}
{%- endmacro %}


{#- In an activity business a customer leaves on the day that completes a horizon of silence:
    the present one if their label says so, else the next that long. -#}
{% macro time_to_silence(examples, breaks, calendar, run) %}
    select
        examples.example_number,
        greatest(
            coalesce(min(silences.ends_day), {{ run.as_of }}) - examples.snapshot_day,
            case when examples.churned then 1 else {{ run.horizon }} end
        ) as duration,
        count(silences.ends_day) > 0 as has_left,
        null as entry
    from {{ examples }} as examples
    left join (
        select breaks.customer_id, breaks.next_day, breaks.last_day + {{ run.horizon }} as ends_day
        from {{ breaks }} as breaks
        inner join {{ calendar }} as began on breaks.last_day = began.calendar_day
        inner join {{ calendar }} as back on coalesce(breaks.next_day, {{ run.as_of }}) = back.calendar_day
        where back.tracked_day - began.tracked_day + cast(breaks.next_day is null as integer) > {{ run.horizon }} * 0.8
            and coalesce(breaks.next_day, {{ run.as_of + 1 }}) - breaks.last_day > {{ run.horizon }}
    ) as silences
        on examples.customer_id = silences.customer_id
        and coalesce(silences.next_day > examples.snapshot_day + {{ run.horizon }}, true)
    group by examples.example_number, examples.snapshot_day, examples.churned
{% endmacro %}


{#- What metrics need to know of a snapshot. Among the recently active, silence gives nothing away. -#}
{% macro evaluation_columns(alias, run) -%}
    cast({{ churnhouse.horizon_value(alias, run) }} as double) as value,
    cast({{ alias ~ '.days_silent <= ' ~ run.horizon ~ ' / 4' if run.has_events else 'null' }} as boolean) as is_recently_active,
    {{ alias }}.tenure_days < {{ 2 * run.horizon }} as is_new
{%- endmacro %}


{#- The given columns of a relation, as rows of feature, category and number. -#}
{% macro long_features(relation, columns) %}
    {% set cells = [] %}
    {% for column in columns %}
        {% set value = churnhouse.identifier(column.name) %}
        {% do cells.append(churnhouse.struct({
            'feature': churnhouse.text(column.name),
            'category': 'coalesce(' ~ value ~ ", '')" if column.kind == 'text' else 'cast(null as string)',
            'number': 'cast(' ~ ('null' if column.kind == 'text' else value) ~ ' as double)',
        })) %}
    {% endfor %}
    select cell.*
    from (select {{ churnhouse.each_element(churnhouse.list_of(cells)) }} as cell from {{ relation }}) as spread
{% endmacro %}
