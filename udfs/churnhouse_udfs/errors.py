"""The errors that users can act on."""

PREFIX = "Churnhouse: "
"""Starts every such message, in the dbt macros too, so that it can be found in dbt's output."""


class ChurnhouseError(Exception):
    """Says what was found, where, and what to do next."""

    def __str__(self) -> str:
        return PREFIX + super().__str__()


class Failure(ChurnhouseError):
    """The input may be fine: a file is in use, the disk is full, a server is down."""


def is_locked(error: Exception) -> bool:
    """Whether DuckDB refused a file because another process has it open."""
    return any(sign in str(error) for sign in ("Could not set lock", "already open in"))


def in_use(database: object, serving: object, error: Exception) -> str:
    """DuckDB's own words follow, because they name the process."""
    return (
        f"{database} is in use, by another run or by a SQL client. Wait for the run, or close the "
        f"client and point it at {serving} instead. {error}"
    )
