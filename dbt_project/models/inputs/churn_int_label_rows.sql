-- One row per row of the labels input, with its problem if it is set aside.
{{ churnhouse.internal() }}

with typed as ({{ churnhouse.identified_input('labels') }}),

named as (
    select
        customer_id,
        as_of_date as label_day,
        churned,
        lower(split) as split,
        unreadable,
        case
            when customer_id is null then 'missing_id'
            when as_of_date is null then 'missing_date'
            when {{ churnhouse.real_day('as_of_date') }} is null then 'stray_date'
            when unreadable is not null then 'unreadable_label'
            when lower(split) not in ('train', 'validation', 'test') then 'unknown_split'
        end as problem
    from typed
)

select
    {{ churnhouse.all_but('named', 'problem') }},
    case
        when problem is not null then problem
        when min(churned) over copies != max(churned) over copies then 'conflicting_labels'
        -- A row that is held out anywhere stays held out.
        when row_number() over (
            partition by customer_id, label_day, problem
            order by coalesce(split != 'test', true) asc, churned asc nulls last, split desc
        ) > 1 then 'repeated_row'
    end as problem
from named
window copies as (partition by customer_id, label_day, problem)
