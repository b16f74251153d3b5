import numpy as np
import pytest

from churnhouse.fitting.examples import Examples
from churnhouse.fitting.folds import make_folds


def examples(seed, days, rate=0.3):
    rng = np.random.default_rng(seed)
    customers, day = np.divmod(np.arange(200 * len(days)), len(days))
    labels = np.where(rng.random(len(day)) < 0.2, np.nan, rng.random(len(day)) < rate)
    ones, splits = np.ones(len(day)), np.full(len(day), None)
    return Examples(
        None, customers, customers, np.array(days)[day], labels, ones, splits, None, None
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_label_window_crosses_a_boundary(seed):
    rng = np.random.default_rng(seed)
    window = int(rng.integers(1, 60))
    rows = examples(seed, np.unique(rng.integers(0, 12 * window, 40)))
    folds = make_folds(rows, window)
    assert [fold.split for fold in folds] == ["validation", "validation", "test"]
    for fold in folds:
        assert rows.days[fold.train].max() + window <= rows.days[fold.held_out].min()
        assert rows.is_labelled[fold.held_out].all()
    assert rows.days[folds[1].held_out].max() + window <= rows.days[folds[2].held_out].min()
    assert rows.days[folds[0].held_out].max() < rows.days[folds[1].held_out].min()


def test_short_data_gives_up_the_test_fold_and_then_the_order_in_time():
    (by_time,) = make_folds(examples(0, [0, 15, 30]), 30)
    assert (by_time.split, by_time.is_by_time) == ("validation", True)
    rows = examples(0, [0, 15])
    (by_customer,) = make_folds(rows, 30)
    assert not by_customer.is_by_time
    assert not set(rows.customers[by_customer.train]) & set(rows.customers[by_customer.held_out])
    assert make_folds(examples(0, [0, 15], rate=0), 30) == []
