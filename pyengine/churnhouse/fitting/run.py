"""What the Python models call: decides whether a family can train, and trains it."""

import importlib
import threading
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from churnhouse.fitting import devices
from churnhouse.fitting.backtest import Task
from churnhouse.fitting.examples import Examples, Plan, Relation
from churnhouse.fitting.fit import SCHEMA, Fit, fit_row, untrained_rows
from churnhouse.fitting.folds import FEWEST_TO_TRAIN, Fold, given_test_fold, make_folds
from churnhouse.fitting.guides import learn_guide
from churnhouse.fitting.interrupts import ending_on_interrupt
from churnhouse.fitting.progress import say

_TRAINING = threading.Lock()
"""One family at a time: each uses every core, and JAX cannot be imported from two threads."""


def fit_family(family: str, plan: Relation, examples: Relation, **more: Relation) -> pa.Table:
    """The family's rows for churn_int_attempts; none if nothing is due."""
    settings = Plan.read(plan)
    names = [name for name, own in settings.models.items() if own == family]
    if not settings.is_due or not names:
        return SCHEMA.empty_table()

    with _TRAINING, ending_on_interrupt():
        rows = Examples.read(examples)
        task = Task(settings, rows, _folds(settings, rows), names)
        if family != "recency" and (reason := shortfall(settings, rows, task.folds)):
            return untrained_rows(names, "skipped", reason)
        devices.use_for_jax(settings.device)
        # Imported late: a run that only scores never loads JAX or XGBoost.
        module = importlib.import_module(f"churnhouse.fitting.families.{family}")
        tables = {name: relation.to_arrow_table() for name, relation in more.items()}
        return pa.concat_tables(_attempts(task, module.fits(task, **tables)))


def _attempts(task: Task, fits: Iterator[Fit]) -> Iterator[pa.Table]:
    """A failure ends this family's training, but not the run."""
    waiting = list(task.names)
    try:
        for fit in fits:
            guide = learn_guide(task, fit.artifact.model)
            numbers = [*fit.backtests, *(guide.slopes.values() if guide else [])]
            if not all(np.isfinite(part).all() for part in numbers):
                raise FloatingPointError("its scores are not numbers")
            yield fit_row(fit, guide, task.examples, task.folds)
            waiting.remove(fit.name)
    except (OSError, MemoryError):  # the machine's trouble, which the next run may not have
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300].rstrip('.')}"
        reason = f"{cause}. It is tried again at the next retraining."
        say(f"{', '.join(waiting)}: training failed. {reason}")
        yield untrained_rows(waiting, "failed", reason)


def _folds(plan: Plan, examples: Examples) -> list[Fold]:
    return (
        given_test_fold(examples) if plan.has_lifetimes else make_folds(examples, plan.label_days)
    )


def shortfall(plan: Plan, examples: Examples, folds: list[Fold]) -> str | None:
    """What the data lacks for training, and how much of it."""
    if plan.has_lifetimes:
        return _lifetimes_shortfall(plan, examples, folds)
    span, needed = plan.as_of - plan.first_day + 1, max(3 * plan.horizon, plan.label_days + 1)
    if span < needed and not plan.has_labels:
        return (
            f"Training needs {needed} days of data and there are {span}: {needed - span} more days. "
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


def _lifetimes_shortfall(plan: Plan, examples: Examples, folds: list[Fold]) -> str | None:
    def keys(features: list[str]) -> list[str]:
        return [feature.removeprefix("lifetimes:") for feature in features]

    columns = [field.name for field in examples.inputs.type if ":" in field.name]
    if not columns:
        return "lifetimes has no further columns to predict from."
    if set(columns) <= set(plan.left_out):
        others = ", ".join(keys([column for column in columns if column not in plan.growing]))
        growing = f"These grow with the duration, as a running total would: {', '.join(keys(plan.growing))}. "
        return (
            "Which columns were known when each lifetime began? One that was measured later gives "
            f"the answer away. {growing if plan.growing else ''}Strike any other such column from "
            f"this list, then run with --set 'keep_features=[{others}]' "
            f"(in dbt, churn_keep_features: [{others}])."
        )
    left = examples.outcomes(examples.is_labelled)[0]
    if left < 2 * FEWEST_TO_TRAIN or not folds:
        return f"Training needs at least {2 * FEWEST_TO_TRAIN} leavers, and lifetimes has {left}."
    return None
