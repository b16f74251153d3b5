-- One row per row of the customers input, with its problem if it is set aside.
{{ churnhouse.internal() }}
{% set columns = churnhouse.input_columns('customers') %}

with typed as ({{ churnhouse.identified_input('customers') }})

select
    *,
    case
        when customer_id is null then 'missing_id'
        when instr(unreadable, 'valid_from: ') = 1 then 'missing_date'
        -- A customer's own row wins over an alias's; further ties go by value, not by row order.
        when row_number() over (
            partition by customer_id, valid_from
            order by
                given_id != customer_id,
                {% for key in churnhouse.attribute_keys('customers', columns) %}
                    {{ churnhouse.identifier('customers:' ~ key) }} nulls last,
                {% endfor %}
                signed_up_at nulls last
        ) > 1 then case when given_id = customer_id then 'repeated_row' else 'merged_alias' end
    end as problem
from typed
