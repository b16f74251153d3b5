-- One row per public table. It is built only when all of them are, and publishing waits for it.
{{ churnhouse.internal() }}

{% for name in churnhouse.public_tables() %}
    select
        '{{ name }}' as table_name,
        {{ churnhouse.text(churnhouse.own(name) | string) }} as relation
    {{ 'union all' if not loop.last }}
{% endfor %}
