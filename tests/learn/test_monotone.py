import numpy as np
from sklearn.isotonic import IsotonicRegression

from churnhouse.learn.monotone import RisingCurve


def test_heights_are_the_isotonic_levels_joined_by_lines():
    rng = np.random.default_rng(0)
    x = rng.integers(30, size=500).astype(float)
    y, weights = (rng.random(500) < x / 40).astype(float), rng.uniform(1, 3, 500)
    curve = RisingCurve.fit(x, y, weights)
    levels = IsotonicRegression().fit(x, y, weights).predict(x)
    assert np.allclose(np.unique(curve.heights.round(9)), np.unique(levels.round(9)))
    grid = np.linspace(-5, 35, 200)
    assert np.allclose(curve(grid[:, None]), np.interp(grid, curve.knots, curve.heights))
