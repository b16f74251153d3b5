-- Map your event log to these names. Only the first two are required.
-- Text is read as it is, so that ids keep their leading zeros; dates must put the year first.
select
    customer_id,
    -- event_type,
    -- amount,
    occurred_at
from read_csv('data/events.csv', all_varchar = true)
