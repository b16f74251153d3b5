"""What the Python models call: decides whether a family can train, and trains it."""

import importlib
import threading

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from churnhouse.fitting.examples import Examples, Plan
from churnhouse.fitting.fit import SCHEMA, fit_row, skipped_row
from churnhouse.fitting.folds import FEWEST_TO_TRAIN, Fold, make_folds

_TRAINING = threading.Lock()
"""One family at a time: each uses every core, and JAX cannot be imported from two threads."""


def fit_family(
    name: str, plan: DuckDBPyRelation, examples: DuckDBPyRelation, **more: DuckDBPyRelation
) -> pa.Table:
    """The family's row for churn_int_attempts, or no row if nothing is due."""
    settings = Plan.read(plan)
    if not settings.is_due or name not in settings.models:
        return SCHEMA.empty_table()

    with _TRAINING:
        rows = Examples.read(examples)
        folds = make_folds(rows, settings.label_days)
        if name != "recency" and (reason := shortfall(settings, rows, folds)):
            return skipped_row(name, settings, reason)
        # Imported late: a run that only scores never loads JAX.
        family = importlib.import_module(f"churnhouse.fitting.families.{name}")
        return fit_row(name, settings, family.fit(settings, rows, folds, **more), rows, folds)


def shortfall(plan: Plan, examples: Examples, folds: list[Fold]) -> str | None:
    """What the data lacks for training, and how much of it."""
    span, needed = plan.as_of - plan.first_day + 1, max(3 * plan.horizon, plan.label_days + 1)
    if span < needed and not plan.has_labels:
        return (
            f"The data spans {span} days and training needs {needed}: {needed - span} more days. "
            "A shorter horizon_days needs fewer."
        )
    left, stayed = examples.outcomes(np.ones(len(examples.days), bool))
    if min(left, stayed) < FEWEST_TO_TRAIN or not folds:
        more = max(FEWEST_TO_TRAIN - min(left, stayed), 1)
        return (
            f"Training needs {FEWEST_TO_TRAIN} customers who left and as many who stayed, some of "
            f"each to hold out. The usable labels have {left} and {stayed}: at least {more} more "
            f"who {'left' if left < stayed else 'stayed'} are needed."
        )
    return None
