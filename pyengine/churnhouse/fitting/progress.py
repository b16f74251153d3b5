"""Lines that reach the console while a dbt model is still running."""

from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note

from churnhouse_udfs.errors import PREFIX


def say(message: str) -> None:
    fire_event(Note(msg=PREFIX + message), level=EventLevel.INFO)
