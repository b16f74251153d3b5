"""The small business whose first run the tests in serving/ share."""

from support import day, random_log, table

FIRST, SECOND = day(330), day(380)
EVENTS = random_log(0, customers=80)
CUSTOMER = "Qz~for'get#4711"
"""Asks to be forgotten after the first run."""
WITHDRAWN = table(
    " ".join(EVENTS.columns), *[(CUSTOMER, day(n), "order", 50.0) for n in range(0, 325, 9)]
)
