"""Finds a file's header, and gives its columns the names that the models expect."""

import difflib
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from churnhouse_udfs.errors import ChurnhouseError

Row = Sequence[str | None]


def key(name: str) -> str:
    """The spelling that the models use, as in the macro `column_key`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


@dataclass(frozen=True)
class Layout:
    """What one input must and may hold."""

    name: str
    roles: Mapping[str, str]
    """By column; a trailing ! marks the required ones."""
    renames: Mapping[str, str]
    """From --column: our name to the file's."""
    keeps_others: bool

    def role(self, column: str) -> str:
        return self.roles.get(column, "attribute").rstrip("!").replace("measure", "number")

    def rank(self, row: Row) -> tuple[int, int]:
        """Higher for a row that looks more like the header."""
        cells = [_letters(cell) for cell in row if cell and cell.strip()]
        known = {_letters(name) for name in (*self.roles, *self.renames.values())}
        return len(known.intersection(cells)), sum(cell.isalpha() for cell in cells)

    def finds(self, name: str, header: Sequence[str]) -> bool:
        return _letters(name) in map(_letters, header)

    def match(self, header: Row, file: str) -> dict[int, str]:
        """Our name for each position of the header that is used."""
        cells = {place: cell.strip() for place, cell in enumerate(header) if cell and cell.strip()}
        names: dict[int, str] = {}
        for ours, theirs in [*self.renames.items(), *((name, name) for name in self.roles)]:
            free = {place: cell for place, cell in cells.items() if place not in names}
            places = [place for place, cell in free.items() if key(cell) == key(theirs)] or [
                place for place, cell in free.items() if _letters(cell) == _letters(theirs)
            ]
            if ours not in names.values():
                names |= dict.fromkeys(places, ours)

        for column, role in self.roles.items():
            if role.endswith("!") and column not in names.values():
                others = [cell for place, cell in cells.items() if place not in names]
                raise ChurnhouseError(self._missing(column, list(cells.values()), others, file))

        if self.keeps_others:
            for place in cells.keys() - names.keys():
                is_displaced = key(cells[place]) in (*self.roles, *self.renames)
                names[place] = "original_" * is_displaced + key(cells[place])
        for name in set(names.values()):
            if list(names.values()).count(name) > 1:
                raise ChurnhouseError(f"{file} has several columns named {name}. Keep only one.")
        return dict(sorted(names.items()))

    def _missing(self, column: str, found: list[str], unused: list[str], file: str) -> str:
        wanted = self.renames.get(column, column)
        likely = difflib.get_close_matches(wanted, unused, n=1, cutoff=0.5)
        return (
            f"{file} has no column {wanted}. Its columns are: {', '.join(found[:60]) or 'none'}. "
            f"Name the right one with --column {column}={shlex.quote([*likely, 'YOUR_COLUMN'][0])}."
        )
