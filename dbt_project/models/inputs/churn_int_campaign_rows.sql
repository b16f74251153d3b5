-- One row per row of the campaigns input, with its problem if it is set aside. A customer counts
-- in the arm that they were first assigned to, whatever happened after.
{{ churnhouse.internal() }}

with typed as ({{ churnhouse.identified_input('campaigns') }}),

named as (
    select
        campaign_id,
        customer_id,
        assigned_at as assigned_day,
        case when lower(arm) = 'control' then 'control' else arm end as arm,
        cost,
        unreadable,
        case
            when customer_id is null then 'missing_id'
            when assigned_at is null then 'missing_date'
            when {{ churnhouse.real_day('assigned_at') }} is null then 'stray_date'
            when campaign_id is null then 'missing_campaign'
            when arm is null then 'missing_arm'
        end as problem
    from typed
)

select
    {{ churnhouse.all_but('named', 'problem') }},
    case
        when problem is not null then problem
        when assigned_day > min(assigned_day) over copies then 'repeated_row'
        when min(arm) over copies != max(arm) over copies then 'conflicting_arms'
        when row_number() over (
            partition by campaign_id, customer_id, problem order by assigned_day asc, cost desc nulls last
        ) > 1 then 'repeated_row'
    end as problem
from named
window copies as (partition by campaign_id, customer_id, problem order by assigned_day)
