"""Keeps text as text in the parts of a query that take no parameter."""


def quoted(name: str) -> str:
    """`name` as an identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """`text` as a string."""
    return "'" + str(text).replace("'", "''") + "'"
