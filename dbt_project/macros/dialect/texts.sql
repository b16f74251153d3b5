{#- Reading and writing text. -#}

{% macro matches(expression, pattern) -%}
    {{ 'regexp_like' if churnhouse.is_spark() else 'regexp_matches' }}({{ expression }}, {{ churnhouse.text(pattern) }})
{%- endmacro %}


{#- Any value as text, without the spaces of any kind around it. -#}
{% macro trimmed(value) -%}
    {%- if churnhouse.is_spark() -%}
        btrim(cast({{ value }} as string), ' \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000')
    {%- else -%}
        trim(cast({{ value }} as string))
    {%- endif -%}
{%- endmacro %}


{#- A number as an id or a category. A column of ids with gaps often arrives as floats: 12346.0 is 12346. -#}
{% macro number_as_name(value) -%}
    {%- if churnhouse.is_spark() -%}
        coalesce(
            case when {{ value }} % 1 = 0 then string(try_cast({{ value }} as decimal(38, 0))) end,
            nullif(string({{ value }}), 'NaN')
        )
    {%- else -%}
        nullif(regexp_replace(cast({{ value }} as string), '\.0+$', ''), 'nan')
    {%- endif -%}
{%- endmacro %}


{#- A number as people write it: whole from 100 up, and with three digits below that.
    The nudge makes both engines round a half upwards. -#}
{% macro number_text(value) -%}
    {%- set value = '(cast(' ~ value ~ ' as double) * (1 + 1e-12))' -%}
    {%- if churnhouse.is_spark() -%}
        case
            when abs({{ value }}) >= 100 then format_number({{ value }}, 0)
            when {{ value }} is not null then format_number(double(format_string('%.2e', {{ value }})), '0.#########')
        end
    {%- else -%}
        case when abs({{ value }}) >= 100 then format('{:,.0f}', {{ value }}) else format('{:.3g}', {{ value }}) end
    {%- endif -%}
{%- endmacro %}


{#- A text that is one of those that `query` selects. If they are few, DuckDB holds it in one byte. -#}
{% macro compact_text(value, query) -%}
    {%- set known = run_query(query ~ ' limit 255').columns[0].values() if execute and not churnhouse.is_spark() else [] -%}
    {%- if 0 < known | length < 255 and (known | join).isprintable() -%}
        cast({{ value }} as enum({% for text in known %}{{ churnhouse.text(text) }}{{ ', ' if not loop.last }}{% endfor %}))
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}
