{#- The select list of churn_int_contact_history. A column that `given` doesn't name is empty. -#}
{% macro contact_rows(given={}) %}
    select
        {{ churnhouse.format_of('churn_int_contact_history') }} as format_version,
    {%- for name, type in [
        ('list_day', 'integer'), ('contact_rank', 'integer'), ('customer_id', 'string'), ('snapshot_day', 'integer'),
        ('arm', 'string'), ('expected_gain', 'double'), ('churn_probability', 'double'), ('value', 'double'),
        ('save_rate', 'double'), ('save_rate_source', 'string'), ('cost', 'double'), ('reason', 'string'),
        ('sent_day', 'integer'),
    ] %}
        cast({{ given.get(name, 'null') }} as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{% endmacro %}


{#- The campaign that one sent list is, and the one that they all are together. -#}
{% macro list_campaign(day=none) -%}
    {{ "'list of ' || " ~ churnhouse.day_text(day) if day else "'all sent lists'" }}
{%- endmacro %}
