-- One row per customer who must never be on a contact list.
{{ churnhouse.internal() }}

with typed as ({{ churnhouse.identified_input('do_not_contact') }})

select distinct customer_id
from typed
where customer_id is not null
