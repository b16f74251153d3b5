"""Rows of model inputs as arrays. Each is converted once, however many models read it."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from churnhouse_udfs.errors import ChurnhouseError

_ROWS_AT_ONCE = 2048


def signed_log(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(values)), values)


def field(rows: pa.StructArray, name: str) -> pa.Array:
    if rows.type.get_field_index(name) < 0:
        raise ChurnhouseError(
            f"The model reads {name}, which its input lacks. "
            "Pass a whole row of churn_int_model_inputs."
        )
    return pc.struct_field(rows, [rows.type.get_field_index(name)])


def numbers(values: pa.Array) -> np.ndarray:
    """Floats, with NaN for null."""
    return pc.cast(values, pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def positions(values: pa.Array, vocabulary: tuple[str, ...]) -> np.ndarray:
    """Each value's place in `vocabulary`, or its length for any other. Null counts as ''."""
    if pa.types.is_dictionary(values.type) and not values.null_count:
        return positions(values.dictionary, vocabulary)[values.indices.to_numpy()]
    texts = pc.fill_null(pc.cast(values, pa.string()), "")
    found = pc.index_in(texts, value_set=pa.array(vocabulary, pa.string()))
    return pc.fill_null(found, len(vocabulary)).to_numpy()


def in_parts(rows: pa.StructArray) -> Iterator["Rows"]:
    """Few enough rows at a time that their dense tensors stay small."""
    for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
        yield Rows(rows[start : start + _ROWS_AT_ONCE])


class Rows:
    def __init__(self, array: pa.StructArray) -> None:
        self.array = array
        self._kept: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, rows: "pa.StructArray | Self") -> "Rows":
        return rows if isinstance(rows, Rows) else cls(rows)

    def __len__(self) -> int:
        return len(self.array)

    def kept(self, key: Hashable, work: Callable[[], Any]) -> Any:
        """The result of `work`, which must not be changed: others read it too."""
        if key not in self._kept:
            self._kept[key] = work()
        return self._kept[key]

    def numbers(self, name: str) -> np.ndarray:
        return self.kept(("numbers", name), lambda: numbers(field(self.array, name)))

    def logs(self, name: str) -> np.ndarray:
        return self.kept(("logs", name), lambda: signed_log(self.numbers(name)))

    def positions(self, name: str, vocabulary: tuple[str, ...]) -> np.ndarray:
        return self.kept((name, vocabulary), lambda: positions(field(self.array, name), vocabulary))

    @cached_property
    def activity(self) -> tuple["Rows", np.ndarray]:
        """The entries of all the rows' lists, and the row that each belongs to."""
        lists = field(self.array, "activity")
        return Rows(pc.list_flatten(lists)), pc.list_parent_indices(lists).to_numpy()
