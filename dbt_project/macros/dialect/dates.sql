{#- Internal tables hold days as whole numbers since 1970-01-01, so that date arithmetic is plain
    arithmetic. Public tables hold dates. -#}

{% macro day_of(date) -%}
    cast({{ date }} - date '1970-01-01' as integer)
{%- endmacro %}


{% macro date_of(day) -%}
    (date '1970-01-01' + cast({{ day }} as integer))
{%- endmacro %}


{#- The first day of the period that holds `day`. Weeks start on Monday. -#}
{% macro period_start_day(day, period) -%}
    {{ churnhouse.day_of("cast(date_trunc('" ~ period ~ "', " ~ churnhouse.date_of(day) ~ ') as date)') }}
{%- endmacro %}


{#- The calendar date in `timezone`. A time with no zone is taken to be in it already. -#}
{% macro local_date(value, kind, timezone) -%}
    {%- if kind == 'instant' and timezone == 'UTC' -%}
        cast(make_timestamp(epoch_us({{ value }})) as date)
    {%- elif kind == 'instant' -%}
        cast(timezone({{ churnhouse.text(timezone) }}, {{ value }}) as date)
    {%- elif kind in ['date', 'timestamp', 'absent'] -%}
        cast({{ value }} as date)
    {%- else -%}
        {#- Text must put the year first: a plain cast reads 01/02/03 as the year 1. -#}
        {%- set text = 'trim(cast(' ~ value ~ ' as string))' -%}
        case
            when regexp_full_match({{ text }}, '\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(Z|UTC|[+-][\d:]+)')
                then {{ churnhouse.local_date('try_cast(' ~ text ~ ' as timestamptz)', 'instant', timezone) }}
            when regexp_full_match({{ text }}, '\d{4}[-/]\d\d?[-/]\d\d?([T ]\d\d?:[\d:.]+)?')
                then cast(try_cast({{ text }} as timestamp) as date)
            when regexp_full_match({{ text }}, '\d{8}')
                then cast(try_strptime({{ text }}, '%Y%m%d') as date)
        end
    {%- endif -%}
{%- endmacro %}


{% macro day_text(day) -%}
    cast({{ churnhouse.date_of(day) }} as string)
{%- endmacro %}
