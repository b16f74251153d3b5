"""Cox regression with Efron's handling of ties, and the test of proportional hazards."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from churnhouse.learn.survival.lifetimes import Lifetimes

RIDGE = 1e-6
"""On standardised coefficients. It keeps one finite when its group has no leavers."""


@dataclass(frozen=True)
class Cox:
    """Each array is [features]."""

    coefficients: np.ndarray
    errors: np.ndarray
    p_values: np.ndarray
    proportional_hazards_p: np.ndarray
    """Grambsch and Therneau's test, against Kaplan–Meier time."""


def independent_columns(x: np.ndarray) -> list[int]:
    """The columns that are not constant, nor a combination of earlier ones."""
    centred = x - x.mean(axis=0)
    gram, kept = centred.T @ centred, []
    sizes = np.diag(gram).copy()
    for i, size in enumerate(sizes):
        if np.ptp(x[:, i]) > 0 and gram[i, i] > 1e-8 * size:
            kept.append(i)
            gram = gram - np.outer(gram[i], gram[i]) / gram[i, i]
    return kept


def fit_cox(x: np.ndarray, lifetimes: Lifetimes) -> Cox:
    """`x` is [rows, features], complete and independent. Weights are not used."""
    scale = x.std(axis=0)
    x = (x - x.mean(axis=0)) / scale
    beta = np.zeros(x.shape[1])
    likelihood, residuals, information = _partial_likelihood(x, lifetimes, beta)
    for _ in range(50):
        step = np.linalg.solve(information, residuals.sum(axis=0) - RIDGE * beta)
        step /= max(1, np.abs(step).max())
        while (trial := _partial_likelihood(x, lifetimes, beta + step))[0] < likelihood - 1e-9:
            step /= 2
        beta, gain = beta + step, trial[0] - likelihood
        likelihood, residuals, information = trial
        if not gain > 1e-9:
            break

    covariance = np.linalg.inv(information)
    errors = np.sqrt(np.diag(covariance))
    time = 1 - lifetimes.kaplan_meier(lifetimes.duration[lifetimes.churned])
    time -= time.mean()
    spread = np.sqrt(max(time @ time, 1e-12) / len(time))
    trend = time @ residuals @ covariance / (errors * spread)
    return Cox(beta / scale, errors / scale, _two_sided(beta / errors), _two_sided(trend))


def _two_sided(z: np.ndarray) -> np.ndarray:
    return special.erfc(np.abs(z) / np.sqrt(2))


def _partial_likelihood(
    x: np.ndarray, lifetimes: Lifetimes, beta: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Its logarithm, each leaver's Schoenfeld residual, and the information matrix."""
    left = lifetimes.churned
    times, time, ties = np.unique(lifetimes.duration[left], return_inverse=True, return_counts=True)
    # Efron: the k-th of d tied leavers meets a risk set that has lost k / d of each of them.
    turn = np.empty(len(time))
    turn[np.argsort(time, kind="stable")] = np.arange(len(time))
    gone = (turn - (np.cumsum(ties) - ties)[time]) / ties[time]

    def total(values: np.ndarray) -> np.ndarray:
        return lifetimes.at_risk(times, values)[time] - gone * np.bincount(time, values[left])[time]

    linear = (x @ beta).clip(-30, 30)
    risk = np.exp(linear)
    size = total(risk).clip(1e-300)
    means = np.column_stack([total(risk * column) for column in x.T]) / size[:, None]

    hazard = np.append(0, np.cumsum(np.bincount(time, 1 / size)))
    first, after = (
        np.searchsorted(times, t, "right") for t in (lifetimes.entry, lifetimes.duration)
    )
    exposure = hazard[after] - hazard[first]
    exposure[left] -= np.bincount(time, gone / size)[time]
    information = (x.T * (risk * exposure)) @ x - means.T @ means + RIDGE * np.eye(len(beta))

    tied_means = np.column_stack([np.bincount(time, column) / ties for column in means.T])
    likelihood = linear[left].sum() - np.log(size).sum() - RIDGE * beta @ beta / 2
    return likelihood, x[left] - tied_means[time], information
