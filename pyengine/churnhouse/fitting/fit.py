"""What a model family hands back, and its row in churn_int_attempts."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from churnhouse.fitting.examples import Examples
from churnhouse.fitting.folds import Fold
from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.models import Model
from churnhouse_udfs.reasons import Guide
from churnhouse_udfs.sessions import Session

_TEXT, _NUMBER, _WHOLE = pa.string(), pa.float64(), pa.int32()

FROM_EXAMPLES = {
    "customer_id": _TEXT,
    "snapshot_day": _WHOLE,
    "churned": pa.bool_(),
    "weight": _NUMBER,
    "value": _NUMBER,
    "is_recently_active": pa.bool_(),
    "is_new": pa.bool_(),
}
PREDICTION = pa.struct({"split": _TEXT, "fold": _WHOLE, "probability": _NUMBER} | FROM_EXAMPLES)
LISTS = {
    "held_out": PREDICTION,
    "metrics": pa.struct(
        {"split": _TEXT, "fold": _WHOLE, "slice": _TEXT, "metric": _TEXT, "customers": pa.int64()}
        | dict.fromkeys(["value", "value_low", "value_high"], _NUMBER)
    ),
    "drivers": pa.struct(
        dict.fromkeys(["method", "path", "feature"], _TEXT)
        | {"lag": _WHOLE, "importance": _NUMBER, "spread": _NUMBER}
    ),
    "patterns": pa.struct(
        {"cohort": _TEXT, "unit": _WHOLE, "feature": _TEXT, "lag": _WHOLE, "intensity": _NUMBER}
    ),
    "clusters": pa.struct(
        {"cluster": _WHOLE, "feature": _TEXT, "customers": pa.int64()}
        | {"typical_value": _TEXT, "typical_number": _NUMBER}
    ),
    "bins": pa.struct(
        {"feature": _TEXT, "category": _TEXT} | dict.fromkeys(["above", "up_to", "share"], _NUMBER)
    ),
}
SCHEMA = pa.schema(
    dict.fromkeys(["model_name", "status", "reason", "content_hash", "details", "encoding"], _TEXT)
    | {"guide": _TEXT, "examples": pa.int64(), "graph": pa.binary(), "gradient_graph": pa.binary()}
    | {name: pa.list_(entry) for name, entry in LISTS.items()}
)


@dataclass(frozen=True)
class Artifact:
    """All that scoring needs."""

    graph: bytes
    encoding: Encoding
    gradient_graph: bytes | None = None

    @cached_property
    def session(self) -> Session:
        return Session(self.graph)

    @property
    def model(self) -> Model:
        return Model(self.encoding, self.session)


@dataclass(frozen=True)
class Fit:
    """A model trained on all usable labels, and what its forerunners predicted in each fold."""

    name: str
    artifact: Artifact
    backtests: list[np.ndarray]
    details: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None
    lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """Further entries, as in `LISTS`."""


def untrained_rows(names: list[str], status: str, reason: str) -> pa.Table:
    rows = [{"model_name": name, "status": status, "reason": reason} for name in names]
    return pa.Table.from_pylist(rows, SCHEMA)


def fit_row(fit: Fit, guide: Guide | None, examples: Examples, folds: list[Fold]) -> pa.Table:
    graph, encoding = fit.artifact.graph, fit.artifact.encoding.to_json()
    row = fit.lists | {
        "model_name": fit.name,
        "status": "trained",
        "reason": fit.reason,
        "content_hash": hashlib.sha256(graph + encoding.encode()).hexdigest(),
        "details": json.dumps(fit.details),
        "encoding": encoding,
        "examples": int(examples.is_labelled.sum()),
        "graph": graph,
        "gradient_graph": fit.artifact.gradient_graph,
        "guide": guide and guide.to_json(),
    }
    parts = [
        _predictions(examples, folds[place], place + 1, scores)
        for place, scores in enumerate(fit.backtests)
    ]
    predictions = pa.concat_arrays([pa.array([], PREDICTION), *parts])
    held_out = pa.ListArray.from_arrays([0, len(predictions)], predictions)
    table = pa.Table.from_pylist([row], SCHEMA)
    return table.set_column(SCHEMA.get_field_index("held_out"), "held_out", held_out)


def _predictions(examples: Examples, fold: Fold, number: int, scores: np.ndarray) -> pa.Array:
    rows = examples.table.select(list(FROM_EXAMPLES)).take(fold.held_out)
    columns = [pa.repeat(fold.split, len(rows)), pa.repeat(number, len(rows)), pa.array(scores)]
    columns += [column.combine_chunks() for column in rows.columns]
    arrays = [column.cast(part.type) for column, part in zip(columns, PREDICTION, strict=True)]
    return pa.StructArray.from_arrays(arrays, fields=list(PREDICTION))
