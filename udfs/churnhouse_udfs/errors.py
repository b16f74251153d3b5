"""The one error that users can act on."""

PREFIX = "Churnhouse: "
"""Starts every such message, in the dbt macros too, so that it can be found in dbt's output."""


class ChurnhouseError(Exception):
    """Says what was found, where, and what to do next."""

    def __str__(self) -> str:
        return PREFIX + super().__str__()
