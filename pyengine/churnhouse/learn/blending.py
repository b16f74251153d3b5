"""Weights for a blend of models, and the calibration of one. Both work on log odds.

A period's base rate is mostly luck to a model, so each period gets an intercept of its own.
Weights are in customers: the rows of one customer share a weight of about 1.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from churnhouse.learn.logistic import fit_logistic

BLEND_PULL = 100.0
"""Towards equal weights, which are hard to beat on little data."""
SLOPE_PULL, SHIFT_PULL = 100.0, 25.0
"""The precision of the priors: a slope of 1 ± 0.1, and a shift of 0 ± 0.2."""


def blend_weights(
    log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray, periods: np.ndarray
) -> np.ndarray:
    """Shares for the columns of `log_odds`: none negative, and adding up to 1."""
    members = log_odds.shape[1]
    x = np.column_stack([log_odds, periods[:, None] == np.unique(periods)])
    even = np.where(np.arange(x.shape[1]) < members, 1 / members, 0)

    def objective(beta: np.ndarray) -> tuple[float, np.ndarray]:
        z, away = x @ beta, (beta - even) * (even > 0)
        loss = weights @ (np.logaddexp(0, z) - labels * z) + BLEND_PULL * away @ away / 2
        return loss, x.T @ (weights * (expit(z) - labels)) + BLEND_PULL * away

    bounds = [(0, None) if share else (None, None) for share in even]
    shares = minimize(objective, even, jac=True, bounds=bounds).x[:members]
    return shares / shares.sum() if shares.sum() > 0 else even[:members]


def calibration_slope(
    log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray, periods: np.ndarray
) -> float:
    """Below 1 if the held-out predictions were too sure of themselves."""
    x = np.column_stack([log_odds, periods[:, None] == np.unique(periods)])
    is_slope = np.arange(x.shape[1]) == 0
    slope = fit_logistic(x, labels, weights, is_slope, np.where(is_slope, SLOPE_PULL, 1e-3))[0]
    return float(max(slope, 0.1))


def calibration_shift(
    log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray, pull: float
) -> float:
    """What to add to bring the mean prediction to the observed rate."""
    x = np.column_stack([log_odds, np.ones(len(labels))])
    return float(fit_logistic(x, labels, weights, np.array([1, 0]), np.array([1e12, pull]))[1])
