"""A weighted mean of the other models' log odds. Its input is their probabilities, by name."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pyarrow as pa

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.learn.blending import blend_weights
from churnhouse.learn.export import to_onnx
from churnhouse_udfs.encoding import Column, Encoding
from churnhouse_udfs.models import log_odds
from churnhouse_udfs.rows import field, numbers


def fits(task: Task, members: pa.Table) -> Iterator[Fit]:
    table = members.sort_by("model_name")
    names = table["model_name"].to_pylist()
    if len(names) < 2:
        raise ValueError("fewer than two of its members could be trained")
    # Every member predicted the same rows, in the order of the folds.
    scores = np.column_stack(
        [numbers(field(own.values, "probability")) for own in table["held_out"]]
    )
    rows = np.concatenate([fold.held_out for fold in task.folds])
    sizes = [len(fold.held_out) for fold in task.folds]
    is_validation = np.repeat([fold.split == "validation" for fold in task.folds], sizes)
    chosen = rows[is_validation]
    shares = blend_weights(
        log_odds(scores[is_validation]),
        task.examples.labels[chosen],
        task.evidence(chosen),
        task.examples.days[chosen] // task.plan.horizon,
    )

    def blend(inputs: dict[str, Any]) -> Any:
        p = jnp.minimum(jnp.maximum(inputs["members"], 1e-6), 1 - 1e-6)
        return jax.nn.sigmoid((jnp.log(p) - jnp.log(1 - p)) @ shares)

    encoding = Encoding({"members": tuple(Column(name, is_raw=True) for name in names)})
    artifact = Artifact(to_onnx(blend, {"members": scores}), encoding)
    predicted = artifact.model.predict(pa.StructArray.from_arrays(list(scores.T.copy()), names))
    details = {"weights": dict(zip(names, shares.round(4).tolist(), strict=True))}
    yield Fit("blend", artifact, np.split(predicted, np.cumsum(sizes)[:-1]), details)
