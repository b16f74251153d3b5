"""What a model family hands back, and its row in churn_int_fits."""

import datetime
import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.folds import Fold
from churnhouse_udfs.encoding import Encoding

PREDICTION = pa.struct(
    {
        "split": pa.string(),
        "fold": pa.int32(),
        "customer_id": pa.string(),
        "snapshot_day": pa.int32(),
        "probability": pa.float64(),
        "churned": pa.bool_(),
        "weight": pa.float64(),
    }
)
SCHEMA = pa.schema(
    {
        "model_id": pa.string(),
        "model_name": pa.string(),
        "status": pa.string(),
        "reason": pa.string(),
        "format_version": pa.int32(),
        "definition_hash": pa.string(),
        "columns_hash": pa.string(),
        "trained_through_day": pa.int32(),
        "trained_at": pa.timestamp("us"),
        "examples": pa.int64(),
        "details": pa.string(),
        "encoding": pa.string(),
        "graph": pa.binary(),
        "held_out": pa.list_(PREDICTION),
    }
)


@dataclass(frozen=True)
class Fit:
    """A model trained on all usable labels, and what its forerunners predicted in each fold."""

    graph: bytes
    encoding: Encoding
    backtests: list[np.ndarray]
    details: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None


def skipped_row(name: str, plan: Plan, reason: str) -> pa.Table:
    row = _identity(name, plan) | {"model_id": f"{name}-skipped", "status": "skipped"}
    return pa.Table.from_pylist([row | {"reason": reason}], SCHEMA)


def fit_row(name: str, plan: Plan, fit: Fit, examples: Examples, folds: list[Fold]) -> pa.Table:
    identity, encoding = _identity(name, plan), fit.encoding.to_json()
    content = json.dumps([identity, plan.as_of, encoding]).encode() + fit.graph
    row = identity | {
        "model_id": f"{name}-{hashlib.sha256(content).hexdigest()[:12]}",
        "status": "trained",
        "reason": fit.reason,
        "trained_through_day": plan.as_of,
        "trained_at": datetime.datetime.now(datetime.UTC).replace(tzinfo=None),
        "examples": int(examples.is_labelled.sum()),
        "details": json.dumps(fit.details),
        "encoding": encoding,
        "graph": fit.graph,
    }
    predictions = pa.concat_arrays(
        [pa.array([], PREDICTION)]
        + [
            _predictions(examples, fold, number, probabilities)
            for number, (fold, probabilities) in enumerate(
                zip(folds, fit.backtests, strict=True), 1
            )
        ]
    )
    held_out = pa.ListArray.from_arrays([0, len(predictions)], predictions)
    table = pa.Table.from_pylist([row], SCHEMA)
    return table.set_column(SCHEMA.get_field_index("held_out"), "held_out", held_out)


def _identity(name: str, plan: Plan) -> dict[str, Any]:
    return {
        "model_name": name,
        "format_version": plan.format_version,
        "definition_hash": plan.definition_hash,
        "columns_hash": plan.columns_hash,
    }


def _predictions(examples: Examples, fold: Fold, number: int, scores: np.ndarray) -> pa.Array:
    rows = fold.held_out
    columns = [
        pa.repeat(fold.split, len(rows)),
        np.full(len(rows), number),
        examples.customer_ids.take(rows),
        examples.days[rows],
        scores,
        examples.labels[rows] == 1,
        examples.weights[rows],
    ]
    arrays = [pa.array(c).cast(part.type) for c, part in zip(columns, PREDICTION, strict=True)]
    return pa.StructArray.from_arrays(arrays, fields=list(PREDICTION))
