"""A rising curve through noisy rates: the recency model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import isotonic_regression


@dataclass(frozen=True)
class RisingCurve:
    """Straight lines between knots, level beyond the outer ones."""

    knots: np.ndarray
    heights: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Self:
        """Centred isotonic regression: each level block becomes one knot, so ranks survive."""
        points, groups = np.unique(x, return_inverse=True)
        totals = np.bincount(groups, weights)
        result = isotonic_regression(np.bincount(groups, weights * y) / totals, weights=totals)
        starts = result.blocks[:-1]
        return cls(np.add.reduceat(points * totals, starts) / result.weights, result.x[starts])

    def __call__(self, x: Any, xp: Any = np) -> Any:
        """The heights at `x`, [B, 1], as a sum of ramps. `xp` is numpy or jax.numpy."""
        widths, rises = np.diff(self.knots, append=np.inf), np.diff(self.heights, append=np.nan)
        ramps = xp.minimum(xp.maximum((x - self.knots) / widths, 0.0), 1.0)
        return ramps @ np.nan_to_num(rises) + self.heights[0]
