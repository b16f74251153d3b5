"""The training tables, as arrays."""

import json
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pyarrow as pa

from churnhouse_udfs.rows import numbers


class Relation(Protocol):
    """What dbt.ref gives a Python model, on any engine. Nothing is read until it is asked for."""

    def to_arrow_table(self) -> pa.Table: ...


@dataclass(frozen=True)
class Plan:
    """The row of churn_int_training_plan. Days are numbers since 1970-01-01."""

    is_due: bool
    models: dict[str, str]
    """The family of each model to train."""
    left_out: list[str]
    growing: list[str]
    """Columns of a lifetimes table that grow with the duration."""
    device: str
    as_of: int
    first_day: int
    horizon: int
    label_days: int
    snapshots: int
    has_events: bool
    has_subscriptions: bool
    has_labels: bool
    has_lifetimes: bool
    has_dated_attributes: bool

    @classmethod
    def read(cls, relation: Relation) -> Self:
        (row,) = relation.to_arrow_table().to_pylist()
        row |= {name: json.loads(row[name]) for name in ("models", "left_out", "growing")}
        return cls(**{name: row[name] for name in cls.__dataclass_fields__})


@dataclass(frozen=True)
class Examples:
    """The rows of churn_int_training_rows or churn_int_training_inputs, in the order of their numbers."""

    customer_ids: pa.Array
    customers: np.ndarray
    """A number for each customer."""
    hashes: np.ndarray
    days: np.ndarray
    labels: np.ndarray
    """1, 0, or NaN where only earlier steps have a label."""
    weights: np.ndarray
    splits: np.ndarray
    inputs: pa.StructArray
    table: pa.Table
    """All the columns, for those that only some families read."""

    @classmethod
    def read(cls, relation: Relation) -> Self:
        table = relation.to_arrow_table().sort_by("example_number")

        def column(name: str) -> Any:
            return table[name].combine_chunks()

        return cls(
            customer_ids=column("customer_id"),
            customers=column("customer_id").dictionary_encode().indices.to_numpy(),
            hashes=column("customer_hash").to_numpy(),
            days=column("snapshot_day").to_numpy(),
            labels=numbers(column("churned")),
            weights=numbers(column("weight")),
            splits=column("split").to_numpy(zero_copy_only=False),
            inputs=column("inputs"),
            table=table.drop_columns("inputs"),
        )

    def numbers(self, name: str) -> np.ndarray:
        return numbers(self.table[name].combine_chunks())

    def labelled(self, rows: np.ndarray, most: int | None = None) -> np.ndarray:
        """Those of `rows` that have a label; an even sample of them if more than `most`."""
        rows = rows[self.is_labelled[rows]]
        if most is None or len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    @property
    def is_labelled(self) -> np.ndarray:
        return ~np.isnan(self.labels)

    @property
    def features(self) -> pa.StructArray:
        """The inputs without their sequences, which are slow to copy."""
        names = [field.name for field in self.inputs.type if not pa.types.is_nested(field.type)]
        return pa.StructArray.from_arrays([self.inputs.field(name) for name in names], names)

    def outcomes(self, chosen: np.ndarray) -> tuple[int, int]:
        """How many different customers left, and stayed, in the `chosen` rows (a mask)."""
        left, stayed = (self.customers[chosen & (self.labels == label)] for label in (1, 0))
        return len(np.unique(left)), len(np.unique(stayed))
