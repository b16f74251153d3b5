"""The features as one matrix, for the models that read no sequence step by step."""

from dataclasses import replace

import numpy as np

from churnhouse.fitting.backtest import Task
from churnhouse.fitting.vocabulary import learn_columns, learn_sequence
from churnhouse_udfs.encoding import Encoding

RECENT_HORIZONS, PARTS = 3, 2


def learn_encoding(task: Task, rows: np.ndarray) -> Encoding:
    """Standardised numbers and one-hot categories."""
    features = task.examples.features.take(task.examples.labelled(rows))
    return Encoding({"raw": learn_columns(features, task.plan)})


def learn_tree_encoding(task: Task, rows: np.ndarray) -> Encoding:
    """Numbers as they are, and each event type's total in each of the last half horizons."""
    columns = learn_encoding(task, rows).groups["raw"]
    sample = task.examples.inputs.take(task.examples.labelled(rows, 8192))
    sequence = learn_sequence(sample, task.plan, PARTS)
    return Encoding(
        {"raw": tuple(replace(column, is_raw=not column.categories) for column in columns)},
        replace(sequence, steps=min(sequence.steps, RECENT_HORIZONS)),
        is_flat=True,
    )


def arrays(
    task: Task, encoding: Encoding, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrix, labels and weights of the labelled `rows`. The weights have a mean of 1.

    They leave the sampling uncorrected: rare leavers are learned better at full weight, and
    calibration then restores the base rate.
    """
    examples, rows = task.examples, task.examples.labelled(rows)
    source = examples.inputs if encoding.sequence else examples.features
    weights = task.freshness(examples.days[rows])
    return encoding.pack(source.take(rows))["raw"], examples.labels[rows], weights / weights.mean()
