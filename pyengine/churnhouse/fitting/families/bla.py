"""Fits BLA: tunes it on the validation fold, backtests it, then trains it on everything."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import jax
import numpy as np
import pyarrow as pa

from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.examples import Examples
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.progress import say
from churnhouse.fitting.vocabulary import MOST_TAPS, learn_columns, learn_sequence
from churnhouse.learn import bla_training
from churnhouse.learn.bla import WHOLE, Design
from churnhouse.learn.bla_training import Sequences, Trial
from churnhouse.learn.threads import in_threads
from churnhouse_udfs.encoding import Encoding, matrix
from churnhouse_udfs.rows import Rows, in_parts, numbers

SEEDS = 4
FEWEST_ROUNDS = 5
"""A validation period that is unlike the training one can stop tuning at once."""
_SCALED_FROM = 8192


@dataclass(frozen=True)
class _Source:
    task: Task
    steps: pa.Table
    recipe: "Recipe"

    @property
    def examples(self) -> Examples:
        return self.task.examples

    def encode(self, train: np.ndarray) -> tuple[Encoding, Sequences]:
        """Learn an encoding from the `train` rows alone, and apply it to all the examples."""
        encoding = self._learn_encoding(self.examples.labelled(train))
        rows = self.examples.inputs
        shapes = {name: values.shape[1:] for name, values in encoding.pack(rows[:1]).items()}
        inputs = {name: np.empty((len(rows), *shape), np.float32) for name, shape in shapes.items()}
        start = 0
        for part in in_parts(rows):
            for name, values in encoding.pack(part).items():
                inputs[name][start : start + len(part)] = values
            start += len(part)

        count = shapes["status"][0]
        dynamic = np.zeros((len(rows), count, *shapes["dynamic"]), np.float32)
        labels = np.full((len(rows), count), np.nan, np.float32)
        dynamic[:, -1], labels[:, -1] = inputs["dynamic"], self.examples.labels
        steps = self.steps.filter(pa.array(self.steps["steps_ago"].to_numpy() < count))
        places = steps["example_number"].to_numpy(), count - 1 - steps["steps_ago"].to_numpy()
        dynamic[places] = matrix(encoding.groups["dynamic"], Rows(steps["inputs"].combine_chunks()))
        labels[places] = numbers(steps["churned"].combine_chunks())

        # Held-out rows are later than all of `train`, and so count equally.
        days = self.examples.days.clip(max=self.examples.days[train].max())
        weights = self.examples.weights * self.task.freshness(days)
        weights = (~np.isnan(labels) * weights[:, None]).astype(np.float32)
        held = jax.device_put((inputs | {"dynamic": dynamic}, np.nan_to_num(labels), weights))
        return encoding, Sequences(held[0], held[1], held[2], self.recipe.design)

    def _learn_encoding(self, train: np.ndarray) -> Encoding:
        rows = self.examples.inputs
        columns = learn_columns(self.examples.features.take(train), self.task.plan)
        # An attribute that changes must be read at each step: the last step's value would tell
        # the earlier outputs their future.
        is_static = not self.task.plan.has_dated_attributes
        static = tuple(c for c in columns if is_static and c.name.startswith("customers:"))
        dynamic = tuple(column for column in columns if column not in static)
        sample = rows.take(self.examples.labelled(train, _SCALED_FROM))
        sequence = learn_sequence(sample, self.task.plan, self.recipe.taps)
        return Encoding({"dynamic": dynamic, "static": static}, sequence)


@dataclass(frozen=True)
class Recipe:
    """The whole BLA by default. The comparison's variants change one thing each."""

    design: Design = WHOLE
    decays: tuple[float, ...] = bla_training.DECAYS
    taps: int = MOST_TAPS
    seeds: int = 1


def fits(task: Task, steps: pa.Table) -> Iterator[Fit]:
    yield fit_network("bla", Recipe(seeds=SEEDS), task, steps)


def fit_network(name: str, recipe: Recipe, task: Task, steps: pa.Table) -> Fit:
    examples, tuning = task.examples, task.tuning_fold
    source = _Source(task, steps, recipe)
    # Kept for the backtest on the same rows.
    kept = [source.encode(tuning.train)]
    trials = _tune(name, recipe, kept[0][1], tuning)
    best = min(trials, key=lambda trial: trial.loss)

    def train(rows: np.ndarray, fold: Fold | None) -> Artifact:
        encoding, data = source.encode(rows) if fold is not tuning else kept.pop()
        growth = len(examples.labelled(rows)) / len(examples.labelled(tuning.train))
        rounds = math.ceil(max(best.rounds, FEWEST_ROUNDS) * math.sqrt(growth))
        # A backtest makes do with half the ensemble, so it slightly understates the final model.
        seeds = range(math.ceil(recipe.seeds / 2) if fold else recipe.seeds)
        members = in_threads(lambda s: bla_training.train(data, rows, best.decay, rounds, s), seeds)
        graph = bla_training.export(members, data.inputs, recipe.design)
        if fold or name != "bla":
            return Artifact(graph, encoding)
        return Artifact(graph, encoding, bla_training.export_gradient(members, data.inputs))

    details = {
        "decay": best.decay,
        "rounds": best.rounds,
        "validation_loss": {trial.decay: round(trial.loss, 6) for trial in trials},
    }
    return backtest_and_train(name, task, train, details=details)


def _tune(name: str, recipe: Recipe, data: Sequences, fold: Fold) -> list[Trial]:
    has_earlier_labels = np.asarray(data.weights)[fold.train, :-1].any()
    say(f"{name}: tuning on {len(fold.train):,} sequences, validating on {len(fold.held_out):,}")

    def attempt(decay: float) -> Trial:
        trial = bla_training.try_decay(data, fold.train, fold.held_out, decay, seed=0)
        say(f"{name}: k = {decay}: validation loss {trial.loss:.4f} after {trial.rounds} rounds")
        return trial

    return in_threads(attempt, recipe.decays if has_earlier_labels else (0.0,))
