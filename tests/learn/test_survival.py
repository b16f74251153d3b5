"""Cox, the metrics and the forest, against lifelines and scikit-survival."""

import lifelines
import numpy as np
import pytest
from lifelines.statistics import logrank_test, proportional_hazard_test
from sksurv import metrics as reference
from sksurv.ensemble import RandomSurvivalForest
from sksurv.util import Surv

from churnhouse.learn.export_trees import survival_graph
from churnhouse.learn.survival import forest as forests
from churnhouse.learn.survival import metrics, trees
from churnhouse.learn.survival.clusters import find_clusters
from churnhouse.learn.survival.cox import fit_cox, independent_columns
from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse_udfs.sessions import Session
from support import random_lifetimes


def data(seed, **options):
    rows = random_lifetimes(seed, **options)
    x = np.column_stack([rows["x"], rows["kind"] == "a", rows["noise"]]).astype(np.float32)
    return (
        x,
        Lifetimes.of(*(rows[name].to_numpy() for name in ("duration", "churned", "entry"))),
        rows,
    )


def outcome(lifetimes):
    return Surv.from_arrays(lifetimes.churned, lifetimes.duration)


@pytest.mark.parametrize(("seed", "late_share"), [(0, 0), (1, 0), (2, 0.4), (3, 0.4)])
def test_cox_equals_lifelines(seed, late_share):
    x, lifetimes, rows = data(seed, late_share=late_share)
    frame = (
        rows.select("duration", "churned", "entry")
        .to_pandas()
        .assign(a=x[:, 0], b=x[:, 1], c=x[:, 2])
        .astype(float)
    )
    options = {"entry_col": "entry"} if late_share else {}
    frame = frame if late_share else frame.drop(columns="entry")
    theirs = lifelines.CoxPHFitter().fit(
        frame,
        "duration",
        "churned",
        fit_options={"precision": 1e-12, "r_precision": 1e-14},
        **options,
    )
    ours = fit_cox(x.astype(float), lifetimes)
    assert np.allclose(ours.coefficients, theirs.params_, atol=1e-5)
    assert np.allclose(ours.errors, theirs.standard_errors_, rtol=1e-4)
    assert np.allclose(ours.p_values, theirs.summary["p"], rtol=1e-2, atol=0)
    if not late_share:  # lifelines has no residuals with late entry
        assert np.allclose(
            ours.proportional_hazards_p,
            proportional_hazard_test(theirs, frame, "km").p_value,
            rtol=1e-3,
        )


def test_the_hazards_test_sees_crossing_hazards_and_cox_survives_a_group_without_leavers():
    rng = np.random.default_rng(0)
    crossing, immortal = rng.integers(2, size=(2, 900))
    lifetimes = Lifetimes.of(rng.weibull(np.where(crossing, 0.6, 2.5)), immortal == 0)
    x = np.column_stack([crossing, 1 - crossing, immortal, np.ones(900)]).astype(float)
    assert independent_columns(x) == [0, 2]
    cox = fit_cox(x[:, [0, 2]], lifetimes)
    assert cox.proportional_hazards_p[0] < 1e-6
    assert cox.coefficients[1] < -5
    assert np.isfinite(cox.errors).all()


@pytest.mark.parametrize("seed", range(3))
def test_c_index_and_brier_equal_scikit_survivals(seed):
    x, lifetimes, _ = data(seed, late_share=0)
    risk, times = x[:, 0].round(1), metrics.evaluation_times(lifetimes)
    expected = reference.concordance_index_censored(lifetimes.churned, lifetimes.duration, risk)[0]
    assert metrics.concordance(lifetimes, risk) == pytest.approx(expected)
    survival, y = np.exp(-np.exp(risk[:, None]) * times / 12), outcome(lifetimes)
    assert np.allclose(
        metrics.brier_scores(lifetimes, times, survival),
        reference.brier_score(y, y, survival, times)[1],
    )
    assert metrics.integrated_brier(lifetimes, times, survival) == pytest.approx(
        reference.integrated_brier_score(y, y, survival, times)
    )


def test_with_late_entry_only_those_at_risk_are_compared():
    """scikit-survival's metrics take no entry times."""
    x, own, _ = data(4)
    risk, time = x[:, 0].round(1), own.duration[:, None]
    outlasts = (own.duration > time) | ((own.duration == time) & ~own.churned)
    pairs = own.churned[:, None] & outlasts & (own.entry < time)
    assert metrics.concordance(own, risk) == pytest.approx(
        (np.sign(risk[:, None] - risk)[pairs].mean() + 1) / 2
    )

    x, own, _ = data(5, rows=20_000)
    times, rate = np.arange(8.0, 25), np.exp(0.7 * x[:, :1] + 0.5 * x[:, 1:2]) / 12
    truth = np.exp(-rate * (times - own.entry.clip(0)[:, None]))
    assert np.allclose(
        metrics.brier_scores(own, times, truth), (truth * (1 - truth)).mean(axis=0), atol=0.006
    )


def one_tree(x, lifetimes, leaf_size):
    times, edges = forests.time_grid(lifetimes), [forests._edges(column) for column in x.T]
    inputs = (
        forests._codes(x, edges),
        forests._records(lifetimes, times),
        np.ones(len(x), np.float32),
    )
    tree = trees.grow(*inputs, np.ones(len(x), np.uint8), x.shape[1], leaf_size, 0)
    return forests.Forest(times, edges, [tree], 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_split_has_the_largest_log_rank_statistic(seed):
    x, lifetimes, _ = data(seed, late_share=0)
    x = (2 * x).round()

    def statistic(goes_left):
        left, right = lifetimes[goes_left], lifetimes[~goes_left]
        return logrank_test(
            left.duration, right.duration, left.churned, right.churned
        ).test_statistic

    splits = [column <= value for column in x.T for value in np.unique(column)]
    best = max((split for split in splits if 20 <= split.sum() <= len(x) - 20), key=statistic)
    (tree,) = one_tree(x, lifetimes, 20).plain_trees()
    assert np.array_equal(x[:, tree.feature[0]] <= tree.threshold[0], best)


def test_a_leaf_is_the_kaplan_meier_curve_with_late_entry():
    x, lifetimes, rows = data(6)
    stump = one_tree(x, lifetimes, len(x))
    theirs = lifelines.KaplanMeierFitter().fit(
        lifetimes.duration, lifetimes.churned, entry=rows["entry"].to_numpy()
    )
    assert np.allclose(stump.survival(x[:1])[0], theirs.predict(stump.times), atol=0.005)
    assert np.allclose(lifetimes.kaplan_meier(stump.times), theirs.predict(stump.times))


def test_the_forest_matches_scikit_survivals_and_knows_its_error_and_drivers():
    (x, known, _), (new_x, unseen, _) = (data(seed, rows=2500, late_share=0) for seed in (7, 8))
    forest = forests.grow_forest(x, known, leaf_size=15)
    ours = metrics.concordance(unseen, forest.risk(forest.survival(new_x)))
    theirs = RandomSurvivalForest(40, min_samples_leaf=15, random_state=0).fit(x, outcome(known))
    assert ours == pytest.approx(theirs.score(new_x, outcome(unseen)), abs=0.01)
    assert metrics.concordance(known, forest.risk(forest.out_of_bag(x))) == pytest.approx(
        ours, abs=0.025
    )
    strong, weak, noise = forests.permutation_importance(forest, new_x, unseen)
    assert strong > weak > abs(noise)
    assert np.array_equal(
        forest.survival(new_x), forests.grow_forest(x, known, leaf_size=15).survival(new_x)
    )


def test_missing_values_and_categories_are_learned_and_exported():
    rng = np.random.default_rng(0)
    category, is_missing = rng.integers(10, size=3000), rng.random(3000) < 0.3
    lifetimes = Lifetimes.of(
        rng.exponential(np.exp(-1.5 * is_missing - 1.5 * (category % 2))), np.ones(3000)
    )
    order = forests.category_order(category, 10, lifetimes)
    assert set(order[5:]) == {1, 3, 5, 7, 9}
    x = np.column_stack(
        [np.argsort(order)[category], np.where(is_missing, np.nan, rng.random(3000))]
    ).astype(np.float32)
    pair = [forests.grow_forest(x, lifetimes, size=20, leaf_size=size) for size in (50, 5)]
    best = metrics.concordance(lifetimes, is_missing + category % 2)
    assert metrics.concordance(lifetimes, pair[0].risk(pair[0].out_of_bag(x))) > best - 0.02

    scaled = rng.normal(size=(3000, 1)).astype(np.float32)
    graph = survival_graph(
        [forest.plain_trees() for forest in pair], 2, len(pair[0].times), np.array([[-1], [1]])
    )
    output = Session(graph).run({"raw": x, "scaled": scaled})
    assert np.array_equal(output[:, -1], scaled[:, 0] > 0)
    assert np.allclose(
        output[:, :-1], np.where(scaled > 0, pair[1].survival(x), pair[0].survival(x)), atol=1e-5
    )


def test_bic_finds_the_clusters_and_a_small_one_is_merged():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [6, 0], [0, 6], [20, 20]], [500, 500, 500, 30], axis=0)
    clusters = find_clusters(centres + rng.normal(0, 0.5, centres.shape), np.ones(1530))
    assert np.argmin(clusters.bic) + 1 == 4
    assert len(clusters.centres) == 3
