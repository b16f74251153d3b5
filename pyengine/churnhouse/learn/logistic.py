"""Logistic regression with a penalty that pulls each coefficient towards a prior value."""

import numpy as np
from scipy.special import expit


def fit_logistic(
    x: np.ndarray, labels: np.ndarray, weights: np.ndarray, prior: np.ndarray, pull: np.ndarray
) -> np.ndarray:
    """Newton's method. `pull` is each prior's precision; add a column of ones for an intercept."""
    x, beta = x.astype(float), prior.astype(float)
    for _ in range(50):
        p = expit(x @ beta)
        gradient = x.T @ (weights * (labels - p)) - pull * (beta - prior)
        step = np.linalg.solve((x.T * (weights * p * (1 - p))) @ x + np.diag(pull), gradient)
        beta += step / max(1, np.abs(x @ step).mean())
        if np.abs(step).max() < 1e-5:
            break
    return beta
