{#- Internal tables hold days as whole numbers since 1970-01-01, so that date arithmetic is plain
    arithmetic. Public tables hold dates. -#}

{% macro day_of(date) -%}
    {{ 'unix_date(' ~ date ~ ')' if churnhouse.is_spark() else 'try_cast(' ~ date ~ " - date '1970-01-01' as integer)" }}
{%- endmacro %}


{% macro date_of(day) -%}
    (date '1970-01-01' + cast({{ day }} as integer))
{%- endmacro %}


{% macro day_text(day) -%}
    cast({{ churnhouse.date_of(day) }} as string)
{%- endmacro %}


{#- When this run began, in UTC, as a time with no zone. -#}
{% macro run_time() -%}
    timestamp{{ '_ntz' if churnhouse.is_spark() }} '{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S.%f") }}'
{%- endmacro %}


{#- The first day of the period that holds `day`. Weeks start on Monday. -#}
{% macro period_start_day(day, period) -%}
    {{ churnhouse.day_of("cast(date_trunc('" ~ period ~ "', " ~ churnhouse.date_of(day) ~ ') as date)') }}
{%- endmacro %}


{#- The calendar date in `timezone`. A time with no zone is taken to be in it already.
    The Spark session is in UTC. -#}
{% macro local_date(value, kind, timezone) -%}
    {%- set is_spark = churnhouse.is_spark() -%}
    {%- if kind == 'instant' and is_spark -%}
        cast(from_utc_timestamp({{ value }}, {{ churnhouse.text(timezone) }}) as date)
    {%- elif kind == 'instant' and timezone == 'UTC' -%}
        cast(make_timestamp(epoch_us({{ value }})) as date)
    {%- elif kind == 'instant' -%}
        cast(timezone({{ churnhouse.text(timezone) }}, {{ value }}) as date)
    {%- elif kind in ['date', 'timestamp', 'absent'] -%}
        cast({{ value }} as date)
    {%- else -%}
        {#- Text must put the year first: a plain cast reads 01/02/03 as the year 1. -#}
        {%- set text = churnhouse.trimmed(value) -%}
        {%- set instant = 'try_cast(' ~ text ~ (' as timestamp)' if is_spark else ' as timestamptz)') -%}
        case
            when {{ churnhouse.matches(text, '^\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:[\\d:.]+ ?(Z|UTC|[+-][\\d:]+)$') }}
                then {{ churnhouse.local_date(instant, 'instant', timezone) }}
            when {{ churnhouse.matches(text, '^\\d{4}[-/]\\d\\d?[-/]\\d\\d?([T ]\\d\\d?:[\\d:.]+)?$') }}
                then cast(try_cast(replace({{ text }}, '/', '-') as timestamp) as date)
            when {{ churnhouse.matches(text, '^\\d{8}$') }}
                then try_cast(concat_ws('-', substr({{ text }}, 1, 4), substr({{ text }}, 5, 2), substr({{ text }}, 7)) as date)
        end
    {%- endif -%}
{%- endmacro %}
