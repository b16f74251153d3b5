{#- Tables that hold the event log by day, and rewrite only the days that have changed. Each row has
    its day_key, that day's checksum, and the row_count of the log that it stands for. -#}

{% macro by_changed_days() %}
    {{- config(
        materialized='incremental', schema='churn_internal',
        unique_key='day_key', incremental_strategy='delete+insert', on_schema_change='sync_all_columns'
    ) -}}
{% endmacro %}


{% macro day_sums(relation, condition='true') %}
    select day_key, max(checksum) as checksum, sum(row_count) as row_count
    from {{ relation }}
    where {{ condition }}
    group by day_key
{% endmacro %}


{#- The days on which this table differs from `wanted`, a select of day_key, checksum and row_count.
    A day that has gone needs one row with no checksum, to replace its others. -#}
{% macro changed_days(wanted) %}
    {% set found = run_query(
        'select coalesce(wanted.day_key, stored.day_key) from (' ~ wanted ~ ') as wanted'
        ~ ' full join (' ~ churnhouse.day_sums(this) ~ ') as stored on wanted.day_key = stored.day_key'
        ~ ' where wanted.checksum is distinct from stored.checksum or wanted.row_count != stored.row_count'
    ) %}
    {{ return(found.columns[0].values() | map('int') | sort) }}
{% endmacro %}


{#- Those of `days` that are not in `present`, as a select of day_key. -#}
{% macro gone_days(days, present) %}
    select listed.day_key
    from (select {{ churnhouse.each_element(churnhouse.list_of(days)) }} as day_key) as listed
    anti join {{ present }} as present on listed.day_key = present.day_key
{% endmacro %}


{#- The days of churn_int_event_days, or `only` those, cut into runs of about as many rows. Each run
    is added up by itself: it then fits in memory, and later readers find its days together. -#}
{% macro passes(days, only=none) %}
    {% set sizes = [] %}
    {% for day, rows in (run_query('select day_key, row_count from ' ~ days ~ ' order by 1') if execute else []) %}
        {% if only is none or day in only %}{% do sizes.append((day | int, rows | int)) %}{% endif %}
    {% endfor %}
    {% set total = sizes | sum(attribute=1) %}
    {% set count, before, parts = churnhouse.pass_count(total), namespace(rows=0), {} %}
    {% for day, rows in sizes %}
        {% do parts.setdefault(before.rows * count // total, []).append(day) %}
        {% set before.rows = before.rows + rows %}
    {% endfor %}
    {{ return(parts.values() | list or [[]]) }}
{% endmacro %}
