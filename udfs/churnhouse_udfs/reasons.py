"""Why a model scored a customer as it did.

Related inputs make a topic. A topic's effect is how far the model's own score falls when that
topic alone is set to what is typical. Trying every topic would cost a scoring each, so a linear
guess picks the few that are worth trying for each customer. Every effect given out is measured.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from churnhouse_udfs.encoding import Tensors, flat
from churnhouse_udfs.models import Model, calibrated, log_odds, time_so_far
from churnhouse_udfs.rows import Rows

MOST_REASONS, MOST_TRIED = 3, 5
SMALLEST_EFFECT, SMALLEST_GUESS = 0.1, 0.03
"""In log odds: 0.1 is a tenth of the risk, when the risk is small."""
_THREADS = ThreadPoolExecutor(os.cpu_count())
"""DuckDB scans a table of under 120,000 rows with one thread, which would leave the rest idle."""


@dataclass(frozen=True)
class Guide:
    """Frozen with a fit. For each tensor, each array has a value for each number of a row."""

    topics: dict[str, np.ndarray]
    """Its topic, or '' for none."""
    typical: Tensors
    slopes: Tensors
    """What a unit of `departures` adds to the log odds, roughly."""

    @cached_property
    def names(self) -> list[str]:
        return sorted({str(name) for own in self.topics.values() for name in own} - {""})

    def departures(self, name: str, tensor: np.ndarray) -> np.ndarray:
        """How far each number is from typical. Raw ones may be huge, or unknown."""
        if name != "raw":
            return flat(tensor) - self.typical[name]
        return np.nan_to_num(np.arcsinh(tensor) - np.arcsinh(self.typical[name]))

    def guess(self, tensors: Tensors, names: list[str]) -> np.ndarray:
        """Each topic's effect, [rows, names]."""
        # Row by row: one large product would start BLAS's threads, which spin long after it ends.
        guesses = [
            self.departures(name, tensor)[:, None]
            @ (self.slopes[name][:, None] * (self.topics[name][:, None] == np.array(names, str)))
            for name, tensor in tensors.items()
        ]
        return np.sum(guesses, axis=0)[:, 0]

    def without(self, topic: str, tensors: Tensors, rows: np.ndarray) -> Tensors:
        """The given rows, with the topic set to what is typical."""
        changed = {name: tensor[rows] for name, tensor in tensors.items()}
        for name, tensor in changed.items():
            cells = np.flatnonzero(self.topics[name] == topic)
            flat(tensor)[:, cells] = self.typical[name][cells]
        return changed

    def to_json(self) -> str:
        parts = (self.topics, self.typical, self.slopes)
        return json.dumps([{name: own.tolist() for name, own in part.items()} for part in parts])

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = zip(json.loads(text), (str, np.float32, np.float32), strict=True)
        return cls(*({k: np.array(v, kind) for k, v in part.items()} for part, kind in parts))


@dataclass(frozen=True)
class Explainer:
    members: list[tuple[Model, Guide]]
    """One model, or those that `blend` combines."""
    blend: Model | None = None

    @cached_property
    def names(self) -> list[str]:
        return sorted({name for _, guide in self.members for name in guide.names})

    def effects(self, rows: pa.StructArray | Rows, tried: int = MOST_TRIED) -> np.ndarray:
        """The fall in probability, [rows, names]; 0 where it is slight, or was not tried."""
        rows = Rows.of(rows)
        packed = [(model, guide, model.assess(rows)[0]) for model, guide in self.members]
        elapsed = time_so_far(rows.array)
        own = [model.assess(rows)[1] for model, _ in self.members]
        score = self._combine(own)

        is_tried = np.ones((len(rows), len(self.names)), bool)
        if tried < len(self.names):
            guesses = [calibrated(g.guess(x, self.names).ravel(), 1, 0) for _, g, x in packed]
            guess = log_odds(self._combine(guesses)).reshape(is_tried.shape)
            is_tried = (guess > SMALLEST_GUESS) & (guess >= np.sort(guess)[:, [-tried]])

        effects = np.zeros(is_tried.shape)

        def measure(place: int) -> None:
            topic, chosen = self.names[place], np.flatnonzero(is_tried[:, place])
            changed = self._combine(
                [
                    model.score(guide.without(topic, tensors, chosen), elapsed[chosen])
                    if topic in guide.names
                    else before[chosen]
                    for (model, guide, tensors), before in zip(packed, own, strict=True)
                ]
            )
            is_clear = log_odds(score[chosen]) - log_odds(changed) >= SMALLEST_EFFECT
            effects[chosen, place] = (score[chosen] - changed) * is_clear

        list(_THREADS.map(measure, np.flatnonzero(is_tried.any(axis=0))))
        return effects

    def reasons(self, rows: pa.StructArray | Rows) -> pa.ListArray:
        """For each row, its topics and their effects, largest first."""
        effects = self.effects(rows)
        places = np.argsort(-effects, axis=1, kind="stable")[:, :MOST_REASONS]
        largest = np.take_along_axis(effects, places, 1)
        is_reason = largest > 0
        entries = pa.StructArray.from_arrays(
            [pa.array(self.names, pa.string()).take(places[is_reason]), largest[is_reason]],
            ["topic", "contribution"],
        )
        return pa.ListArray.from_arrays(np.append(0, is_reason.sum(axis=1).cumsum()), entries)

    def _combine(self, scores: list[np.ndarray]) -> np.ndarray:
        if self.blend is None:
            return scores[0]
        members = np.column_stack(scores).astype(np.float32)
        return self.blend.score({"members": members}, np.zeros(len(members)))
