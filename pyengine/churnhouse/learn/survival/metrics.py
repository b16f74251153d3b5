"""How good predicted survival curves are."""

import numpy as np

from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse.learn.survival.trees import compiled


def concordance(lifetimes: Lifetimes, risk: np.ndarray) -> float:
    """Harrell's C: of the pairs where one left while the other was at risk and stayed on, the
    share in which the leaver had the higher risk. Ties count half; NaN without a pair."""
    ranks = np.unique(risk, return_inverse=True)[1]
    leavers = np.flatnonzero(lifetimes.churned)
    # Going back in time: the censored join, leavers are compared, then they join, then entrants go.
    steps = [
        (np.flatnonzero(~lifetimes.churned), lifetimes.duration, 1, 1),
        (leavers, lifetimes.duration, 2, 0),
        (leavers, lifetimes.duration, 3, 1),
        (np.flatnonzero(lifetimes.entry >= 0), lifetimes.entry, 0, -1),
    ]
    rows = np.concatenate([rows for rows, *_ in steps])
    times = np.concatenate([times[rows] for rows, times, *_ in steps])
    turns, signs = (np.concatenate([np.full(len(s[0]), s[k]) for s in steps]) for k in (2, 3))
    order = np.lexsort((turns, -times))
    agreeing, pairs = _count_pairs(ranks[rows[order]], lifetimes.weight[rows[order]], signs[order])
    return agreeing / pairs if pairs > 0 else np.nan


@compiled
def _count_pairs(ranks: np.ndarray, weights: np.ndarray, signs: np.ndarray) -> tuple[float, float]:
    size = ranks.max() + 2 if len(ranks) else 1
    fenwick, tied = np.zeros(size), np.zeros(size)
    agreeing = pairs = present = 0.0
    for rank, weight, sign in zip(ranks, weights, signs):  # noqa: B905
        if sign == 0:
            lower, i = tied[rank] / 2, rank
            while i > 0:
                lower, i = lower + fenwick[i], i & (i - 1)
            agreeing, pairs = agreeing + weight * lower, pairs + weight * present
        else:
            present, i = present + sign * weight, rank + 1
            tied[rank] += sign * weight
            while i < size:
                fenwick[i] += sign * weight
                i += i & -i
    return agreeing, pairs


def evaluation_times(lifetimes: Lifetimes) -> np.ndarray:
    """Evenly spaced, from the first unit to the 99th percentile of the durations."""
    longest = lifetimes.duration.max()
    last = np.quantile(lifetimes.duration, 0.99, method="lower")
    if last >= 3 and (lifetimes.duration % 1 == 0).all():
        last = min(last, longest - 1)  # nobody is seen to outlive the longest
        return np.arange(1, last + 1, np.ceil(last / 100))
    return np.linspace(last / 50, last, 50, endpoint=False)


def brier_scores(lifetimes: Lifetimes, times: np.ndarray, survival: np.ndarray) -> np.ndarray:
    """At each time, weighted by the inverse chance of being uncensored.

    `survival` is [rows, times], given survival to each row's entry.
    """

    def uncensored(at: np.ndarray) -> np.ndarray:
        chance = lifetimes.kaplan_meier(at, of_censoring=True)
        return np.where(chance > 0, chance, np.inf)

    has_left = lifetimes.churned[:, None] & (lifetimes.duration[:, None] <= times)
    errors = has_left * survival**2 / uncensored(lifetimes.duration)[:, None]
    errors += (lifetimes.duration[:, None] > times) * (1 - survival) ** 2 / uncensored(times)
    has_entered = lifetimes.weight[:, None] * (lifetimes.entry[:, None] < times)
    errors *= has_entered * lifetimes.kaplan_meier(lifetimes.entry, of_censoring=True)[:, None]
    return errors.sum(axis=0) / has_entered.sum(axis=0).clip(1e-12)


def integrated_brier(lifetimes: Lifetimes, times: np.ndarray, survival: np.ndarray) -> float:
    scores = brier_scores(lifetimes, times, survival)
    span = times[-1] - times[0]
    return float(np.trapezoid(scores, times) / span if span > 0 else scores[0])


def leaver_errors(lifetimes: Lifetimes, times: np.ndarray, survival: np.ndarray) -> np.ndarray:
    """Predicted less actual leavers up to each time, since the one before, among those present."""
    before = np.append(-0.5, times[:-1])
    earlier = np.column_stack([np.ones(len(survival)), survival[:, :-1]])
    is_present = (lifetimes.duration[:, None] > before) & (lifetimes.entry[:, None] < times)
    has_left = lifetimes.churned[:, None] & (lifetimes.duration[:, None] <= times)
    return lifetimes.weight @ (is_present * (1 - survival / earlier.clip(1e-12) - has_left))
