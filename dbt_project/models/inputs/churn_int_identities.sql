-- One row per alias, with the customer at the end of its chain. An alias that is claimed by two
-- customers, or lies on a loop, has a problem and stays a customer of its own.
-- depends_on: {{ churnhouse.own('churn_int_settings') }}
{{ churnhouse.internal() }}

with typed as ({{ churnhouse.typed_input('identities') }}),

claims as (
    select
        alias_id,
        min(customer_id) as customer_id,
        count(distinct customer_id) as customers
    from typed
    where alias_id != customer_id
    group by alias_id
),

hops_0 as (
    select
        alias_id,
        customer_id
    from claims
    where customers = 1
),

-- Each step doubles the length of the chains that are followed.
{% for step in range(1, 7) %}
    hops_{{ step }} as {{ churnhouse.once() }} (
        select
            near.alias_id,
            coalesce(far.customer_id, near.customer_id) as customer_id
        from hops_{{ step - 1 }} as near
        left join hops_{{ step - 1 }} as far on near.customer_id = far.alias_id
    ),
{% endfor %}

judged as (
    select
        claims.alias_id,
        hops_6.customer_id,
        case
            when claims.customers > 1 then 'shared_alias'
            when hops_0.alias_id is not null then 'alias_loop'
        end as problem
    from claims
    left join hops_6 on claims.alias_id = hops_6.alias_id
    left join hops_0 on hops_6.customer_id = hops_0.alias_id
)

select
    alias_id,
    problem,
    case when problem is null then customer_id end as customer_id
from judged
union all
select
    alias_id,
    'missing_id' as problem,
    null as customer_id
from typed
where alias_id is null or customer_id is null
