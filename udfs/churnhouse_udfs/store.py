"""Stored fits, loaded once each."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from churnhouse_udfs.encoding import Encoding
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.models import Model
from churnhouse_udfs.reasons import Explainer, Guide
from churnhouse_udfs.sessions import Session

Reader = Callable[[str, str], list[Any]]
"""From a model id and a column of churn_int_fits, the values that it finds."""


class Store:
    """A model's id is a hash of its content, so nothing goes stale."""

    def __init__(self, read: Reader) -> None:
        self._reader = read
        self._lock = threading.Lock()
        self._model = functools.cache(self._load)
        self._explainer = functools.cache(self._load_explainer)

    def model(self, model_id: str, device: str) -> Model:
        with self._lock:
            return self._model(model_id, device, "graph")

    def gradient(self, model_id: str, device: str) -> Model:
        with self._lock:
            return self._model(model_id, device, "gradient_graph")

    def explainer(self, model_id: str, device: str) -> Explainer:
        with self._lock:
            return self._explainer(model_id, device)

    def _load(self, model_id: str, device: str, column: str) -> Model:
        if column == "gradient_graph" and not model_id.startswith("bla-"):
            raise ChurnhouseError(f"{model_id} has no gradient. Only bla has one.")
        return Model(
            self._parsed(model_id, "encoding", Encoding.from_json),
            self._parsed(model_id, column, lambda graph: Session(graph, device)),
        )

    def _load_explainer(self, model_id: str, device: str) -> Explainer:
        model = self._model(model_id, device, "graph")
        members = [column.name for column in model.encoding.groups.get("members", ())]
        ids = [f"{name}-{model_id.partition('-')[2]}" for name in members] or [model_id]
        parts = [
            (self._model(own, device, "graph"), self._parsed(own, "guide", Guide.from_json))
            for own in ids
        ]
        return Explainer(parts, model if members else None)

    def _parsed(self, model_id: str, column: str, parse: Callable[[Any], Any]) -> Any:
        found = [value for value in self._reader(model_id, column) if value is not None]
        if not found:
            raise ChurnhouseError(
                f"There is no fit {model_id!r}, or it was pruned. churn_models lists the model ids."
            )
        try:
            return parse(found[0])
        except ChurnhouseError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ChurnhouseError(
                f"The fit {model_id} is damaged: its {column} cannot be loaded ({str(error)[:200]}). "
                "Restore a backup, or set retrain to train a new one."
            ) from error
