"""Fits BLA: tunes it on the validation fold, backtests it, then trains it on everything."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import jax
import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.fit import Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.progress import say
from churnhouse.fitting.vocabulary import learn_columns, learn_sequence
from churnhouse.learn import bla_training
from churnhouse.learn.bla import Params
from churnhouse.learn.bla_training import Sequences, Trial
from churnhouse_udfs.encoding import Encoding, matrix, numbers

SEED = 0
_PACKED_AT_ONCE = 4096
_SCALED_FROM = 8192


@dataclass(frozen=True)
class _Source:
    plan: Plan
    examples: Examples
    steps: pa.Table

    def encode(self, train: np.ndarray) -> tuple[Encoding, Sequences]:
        """Learn an encoding from the `train` rows alone, and apply it to all the examples."""
        encoding = self._learn_encoding(train[self.examples.is_labelled[train]])
        rows = self.examples.inputs
        shapes = {name: values.shape[1:] for name, values in encoding.pack(rows[:1]).items()}
        inputs = {name: np.empty((len(rows), *shape), np.float32) for name, shape in shapes.items()}
        for start in range(0, len(rows), _PACKED_AT_ONCE):
            for name, values in encoding.pack(rows[start : start + _PACKED_AT_ONCE]).items():
                inputs[name][start : start + len(values)] = values

        count = shapes["status"][0]
        dynamic = np.zeros((len(rows), count, *shapes["dynamic"]), np.float32)
        labels = np.full((len(rows), count), np.nan, np.float32)
        dynamic[:, -1], labels[:, -1] = inputs["dynamic"], self.examples.labels
        steps = self.steps.filter(pa.array(self.steps["steps_ago"].to_numpy() < count))
        places = steps["example_number"].to_numpy(), count - 1 - steps["steps_ago"].to_numpy()
        dynamic[places] = matrix(encoding.groups["dynamic"], steps["inputs"].combine_chunks())
        labels[places] = numbers(steps["churned"].combine_chunks())

        weights = (~np.isnan(labels) * self.examples.weights[:, None]).astype(np.float32)
        arrays = inputs | {"dynamic": dynamic}, np.nan_to_num(labels), weights
        return encoding, Sequences(*jax.device_put(arrays))

    def _learn_encoding(self, train: np.ndarray) -> Encoding:
        rows = self.examples.inputs
        columns = learn_columns(self.examples.features.take(train), self.plan)
        # An attribute that changes must be read at each step: the last step's value would tell
        # the earlier outputs their future.
        is_static = not self.plan.has_dated_attributes
        static = tuple(c for c in columns if is_static and c.name.startswith("customers:"))
        dynamic = tuple(column for column in columns if column not in static)
        sample = train[:: -math.ceil(len(train) / _SCALED_FROM)]
        return Encoding(
            {"dynamic": dynamic, "static": static}, learn_sequence(rows.take(sample), self.plan)
        )


def fit(plan: Plan, examples: Examples, folds: list[Fold], steps: DuckDBPyRelation) -> Fit:
    source = _Source(plan, examples, steps.to_arrow_table())
    validation, *later = folds
    trials, predictions = _tune(source, validation)
    best = min(trials, key=lambda trial: trial.loss)

    def refit(train: np.ndarray) -> tuple[Encoding, Sequences, Params]:
        encoding, data = source.encode(train)
        growth = examples.is_labelled[train].sum() / examples.is_labelled[validation.train].sum()
        rounds = math.ceil(best.rounds * math.sqrt(growth))
        return encoding, data, bla_training.train(data, train, best.decay, rounds, SEED)

    def backtest(fold: Fold) -> np.ndarray:
        say(f"BLA: backtesting on {len(fold.held_out):,} later examples")
        _, data, params = refit(fold.train)
        return bla_training.predict(params, data, fold.held_out)

    backtests = [predictions, *map(backtest, later)]
    say(f"BLA: training on all {examples.is_labelled.sum():,} examples with k = {best.decay}")
    encoding, data, params = refit(np.arange(len(examples.days)))
    details = {
        "decay": best.decay,
        "rounds": best.rounds,
        "snapshots": data.labels.shape[1],
        "validation_loss": {trial.decay: round(trial.loss, 6) for trial in trials},
    }
    reason = None if validation.is_by_time else _NOT_BY_TIME
    return Fit(bla_training.export(params, data.inputs), encoding, backtests, details, reason)


_NOT_BY_TIME = "Validated on held-out customers: the data is too short to hold out later dates."


def _tune(source: _Source, fold: Fold) -> tuple[list[Trial], np.ndarray]:
    """Each decay's trial, and the best one's predictions for the held-out rows."""
    _, data = source.encode(fold.train)
    has_earlier_labels = np.asarray(data.weights)[fold.train, :-1].any()
    decays = bla_training.DECAYS if has_earlier_labels else (0.0,)
    say(f"BLA: tuning on {len(fold.train):,} sequences, validating on {len(fold.held_out):,}")

    def attempt(decay: float) -> Trial:
        trial = bla_training.try_decay(data, fold.train, fold.held_out, decay, SEED)
        say(f"BLA: k = {decay}: validation loss {trial.loss:.4f} after {trial.rounds} rounds")
        return trial

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trials = list(pool.map(attempt, decays))
    best = min(trials, key=lambda trial: trial.loss)
    return trials, bla_training.predict(best.params, data, fold.held_out)
