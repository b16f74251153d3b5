"""The hybrid forest's partition: the BIC of a Gaussian mixture says how many clusters, and
k-means makes them."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

MOST_CLUSTERS = 9
FEWEST_ROWS, FEWEST_LEAVERS = 100, 20
_SAMPLE = 4000


@dataclass(frozen=True)
class Clusters:
    centres: np.ndarray
    bic: list[float]
    inertia: list[float]
    """Both for 1, 2, … clusters: the elbow is in the inertia."""

    def assign(self, x: np.ndarray) -> np.ndarray:
        return (x @ self.centres.T - (self.centres**2).sum(axis=1) / 2).argmax(axis=1)


def find_clusters(x: np.ndarray, churned: np.ndarray, seed: int = 0) -> Clusters:
    """`x` is standardised. A cluster too small to grow a forest in joins its neighbours."""
    sample = x[:: math.ceil(len(x) / _SAMPLE)].astype(float)
    counts = range(1, min(MOST_CLUSTERS, len(np.unique(sample, axis=0))) + 1)
    # One thread, because k-means adds in the order that its threads finish.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        # Without a floor on the variance, a component collapses onto one value of a flag.
        mixtures = [
            GaussianMixture(k, covariance_type="diag", reg_covar=0.05, random_state=seed)
            for k in counts
        ]
        bic = [float(mixture.fit(sample).bic(sample)) for mixture in mixtures]
        means = [KMeans(k, n_init=2, random_state=seed).fit(sample) for k in counts]

    centres = means[int(np.argmin(bic))].cluster_centers_.astype(np.float32)
    while True:
        clusters = Clusters(centres, bic, [float(found.inertia_) for found in means])
        members = clusters.assign(x)
        room = np.minimum(
            np.bincount(members, minlength=len(centres)) / FEWEST_ROWS,
            np.bincount(members, churned, len(centres)) / FEWEST_LEAVERS,
        )
        if room.min() >= 1 or len(centres) == 1:
            return clusters
        centres = np.delete(centres, room.argmin(), axis=0)
