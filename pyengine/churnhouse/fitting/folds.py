"""Splits the examples into folds: each trains on the past and is judged on what came later.

No label window crosses a boundary. Short data gives up folds before it gives up models: first
the second validation fold, then the test fold, then the order in time.
"""

from dataclasses import dataclass, replace

import numpy as np

from churnhouse.fitting.examples import Examples

FEWEST_TO_TRAIN, FEWEST_TO_JUDGE = 20, 5
"""Customers with each outcome."""
HELD_OUT_SHARE = 0.15
SMALLEST_TRAINING_SHARE = 0.15


@dataclass(frozen=True)
class Fold:
    split: str
    train: np.ndarray
    held_out: np.ndarray
    """Row numbers. The held-out ones all have a label."""
    is_by_time: bool = True


def make_folds(examples: Examples, label_days: int) -> list[Fold]:
    """The folds, earliest first; none if the examples are too few to hold any out."""
    everything = np.ones(len(examples.days), bool)
    given = examples.splits == "validation"
    if given.any() and (fold := _fold(examples, "validation", ~given, given, 0)):
        return [replace(fold, is_by_time=False)]

    if latest := _latest(examples, "test", everything, label_days):
        past = np.isin(np.arange(len(everything)), latest.train)
        if validation := _latest(examples, "validation", past, label_days):
            before = examples.days < examples.days[validation.held_out].min()
            earlier = _latest(examples, "validation", before, label_days)
            return [*([earlier] if earlier else []), validation, latest]
        return [replace(latest, split="validation")]

    chosen = examples.hashes % 5 == 0
    if fold := _fold(examples, "validation", ~chosen, chosen, 0):
        return [replace(fold, is_by_time=False)]
    return []


def given_test_fold(examples: Examples) -> list[Fold]:
    """A lifetimes table has no dates, and may hold leavers alone: its rows come already split."""
    is_test = examples.splits == "test"
    if min(examples.outcomes(part)[0] for part in (is_test, ~is_test)) < FEWEST_TO_JUDGE:
        return []
    return [Fold("test", np.flatnonzero(~is_test), np.flatnonzero(is_test), is_by_time=False)]


def _latest(examples: Examples, split: str, among: np.ndarray, label_days: int) -> Fold | None:
    """Hold out the latest days of `among`: as many as leave enough to train on."""
    labelled = among & examples.is_labelled
    days, counts = np.unique(examples.days[labelled], return_counts=True)
    later = np.cumsum(counts[::-1])[::-1]
    earlier = np.append(0, np.cumsum(counts))[np.searchsorted(days, days - label_days, "right")]
    # The start that comes closest to the wanted share is tried first.
    for start in days[
        np.argsort(np.abs(later / (later + earlier) - HELD_OUT_SHARE), kind="stable")
    ]:
        train = among & (examples.days + label_days <= start)
        held_out = among & (examples.days >= start)
        if fold := _fold(examples, split, train, held_out, SMALLEST_TRAINING_SHARE):
            return fold
    return None


def _fold(
    examples: Examples, split: str, train: np.ndarray, held_out: np.ndarray, share: float
) -> Fold | None:
    if (
        (train & examples.is_labelled).sum() < share * examples.is_labelled.sum()
        or min(examples.outcomes(train)) < FEWEST_TO_TRAIN - FEWEST_TO_JUDGE
        or min(examples.outcomes(held_out)) < FEWEST_TO_JUDGE
    ):
        return None
    return Fold(split, np.flatnonzero(train), np.flatnonzero(held_out & examples.is_labelled))
