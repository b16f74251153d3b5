"""The features as one matrix, for the models that read no sequence."""

import numpy as np

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.vocabulary import learn_columns, raw_numbers
from churnhouse_udfs.encoding import Encoding


def learn_encoding(task: Task, rows: np.ndarray, *, for_trees: bool = False) -> Encoding:
    features = task.examples.features.take(task.examples.labelled(rows))
    columns = learn_columns(features, task.plan)
    return Encoding({"raw": raw_numbers(columns) if for_trees else columns})


def arrays(
    task: Task, encoding: Encoding, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrix, labels and weights of the labelled `rows`. The weights have a mean of 1."""
    examples, rows = task.examples, task.examples.labelled(rows)
    x = encoding.pack(examples.features.take(rows))["raw"]
    return x, examples.labels[rows], examples.weights[rows] / examples.weights[rows].mean()
