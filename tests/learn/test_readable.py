import numpy as np
from scipy.special import expit

from churnhouse.learn import readable

WEEKLY = np.arange(28) % 7 == 0


def test_every_start_finds_a_weekly_rhythm_and_ranks_noise_last():
    rng = np.random.default_rng(0)
    grids = rng.poisson([0.5, 0.1, 2], (20000, 28, 3)).astype(np.float32)
    truth = 0.5 - WEEKLY @ grids @ [0.8, -1, 0]
    labels = (rng.random(len(grids)) < expit(truth)).astype(float)
    filters = readable.train_cnn(grids, labels, np.ones(len(grids)))
    assert np.allclose(filters.time, WEEKLY / 2, atol=0.07)
    assert np.allclose(filters.measure, [1.6, -2, 0], atol=0.2)
    assert np.abs(filters.log_odds(grids) - truth).mean() < 0.15
    effects = filters.measure_effects(grids).mean(axis=0)
    assert np.abs(effects).argsort().tolist() == [2, 1, 0]


def test_aligning_changes_no_score():
    rng = np.random.default_rng(1)
    filters = readable.Filters(rng.normal(size=(5, 9)), rng.normal(size=(5, 2)), rng.normal(size=5))
    grids = rng.random((20, 9, 2))
    assert np.allclose(filters.aligned().log_odds(grids), filters.log_odds(grids))
    assert np.allclose(np.linalg.norm(filters.aligned().time, axis=1), 1)


def test_an_autoencoder_recovers_three_habits():
    rng = np.random.default_rng(2)
    habits = np.zeros((3, 28, 2))
    habits[0, WEEKLY, 0], habits[1, :10, 1], habits[2, 18:, 1] = 1, 1, 1
    grids = (rng.random((3000, 28, 2)) < 0.7 * habits[rng.integers(3, size=3000)] + 0.02).astype(
        np.float32
    )
    found = readable.patterns(grids).reshape(3, -1)
    assert np.corrcoef(habits.reshape(3, -1), found)[:3, 3:].max(axis=1).min() > 0.9
