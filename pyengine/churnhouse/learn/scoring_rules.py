"""What training minimises on validation rows. Reported metrics are computed in SQL."""

import numpy as np


def log_loss(labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> float:
    given_to_outcome = np.where(labels > 0, probabilities, 1 - probabilities.astype(np.float64))
    return float(-np.average(np.log(given_to_outcome.clip(1e-15)), weights=weights))
