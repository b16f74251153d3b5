"""The statistics macros, against scipy, scikit-learn and published figures."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics

import macros
from support import day, table

SOURCE_RATES = [0.19, 0.81, 0.89, 0.92, 0.93, 0.95, 0.96, 0.97, 0.97, 0.98]


def curve_of(rates, size, **options):
    rows = [
        ("all", "all", day(month), k, round(rate * size), size, rate)
        for month in range(6)
        for k, rate in enumerate(rates if month > 1 else [0.5] * len(rates), start=1)
    ]
    columns = "segment_name segment_value period_start inactive_periods customers"
    pivot = table(f"{columns} previous_customers continuation_rate", *rows)
    return macros.query(macros.sql("inactivity_curve", "given", **options), pivot).sort(
        "inactive_periods"
    )


@pytest.mark.parametrize("options", [{}, {"limit": 7}, {"average": "mean"}])
def test_the_sources_curve(options):
    curve = curve_of(SOURCE_RATES, 1000, **options)
    expected = [0.1069, 0.5625, 0.6945, 0.7803, 0.8482, 0.9120, 0.9600, 1]
    assert curve["churn_probability"][:8].to_list() == pytest.approx(expected, abs=5e-5)
    assert set(curve["curve_limit"]) == {7}
    assert curve["continuation_rate"][8:].to_list() == pytest.approx(SOURCE_RATES[7:])


@pytest.mark.parametrize(
    ("rates", "size"), [([0.2, 0.6, 0.8], 5), ([0.0, 0.8, 1.0], 5), (SOURCE_RATES, 100)]
)
def test_curve_intervals_match_draws_from_the_posteriors(rates, size):
    kept = 4 * size * np.array(rates)
    draws = np.random.default_rng(0).beta(1 + kept, 1 + 4 * size - kept, (100_000, len(rates)))
    curve = curve_of(rates, size, limit=len(rates))
    for k, row in enumerate(curve.rows(named=True)[:-1]):
        low, high = np.quantile(draws[:, k:].prod(axis=1), [0.025, 0.975])
        assert row["churn_probability_low"] == pytest.approx(
            min(low, row["churn_probability"]), abs=0.01
        )
        assert row["churn_probability_high"] == pytest.approx(
            max(high, row["churn_probability"]), abs=0.01
        )


def test_beta_bounds_equal_scipys():
    sizes = [2.0, 3.0, 10.0, 100.0, 1e6]
    rows = table("a b", *[(a, b) for a in sizes for b in sizes])
    low, high = (macros.sql("beta_bound", "a", "b", side) for side in ("low", "high"))
    ours = macros.query(f"select {low} as low, {high} as high from given", rows)
    assert np.allclose(
        ours.to_numpy().T, stats.beta.interval(0.95, rows["a"], rows["b"]), atol=0.01
    )


def test_draws_are_uniform_and_unrelated_from_day_to_day():
    draw = macros.sql("uniform", macros.sql("stable_hash", "id"), "d")
    rows = table("id", *[(f"c{i}",) for i in range(10_000)])
    draws = macros.query(f"select {draw} from given, range(19000, 19020) t(d) order by id, d", rows)
    draws = draws.to_numpy().reshape(-1, 20)
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    assert np.abs(np.corrcoef(draws.T) - np.eye(20)).max() < 0.05


def predictions(seed, customers=300, repeats=1):
    rng = np.random.default_rng(seed)
    p = rng.beta(2, 5, customers).round(2).clip(0.01, 0.99)  # rounding makes ties
    columns = {
        "customer_id": np.arange(customers),
        "probability": p,
        "churned": rng.random(customers) < p,
    }
    frame = pl.DataFrame(
        columns
        | {
            "weight": rng.choice([1.0, 2.5], customers),
            "seed": seed,
            "threshold": 0.3,
            "value": rng.gamma(2, 9, customers),
        }
    )
    return pl.concat([frame] * repeats)


def top_share(rows, gains):
    """The gains curve at a tenth of the customers, drawn straight through ties."""
    steps = (
        rows.with_columns(gain=gains * rows["weight"])
        .group_by("probability")
        .agg(pl.sum("gain", "weight"))
    )
    gained, taken = (
        steps.sort("probability", descending=True)
        .select(pl.col("gain", "weight").cum_sum())
        .to_numpy()
        .T
    )
    return np.interp(taken[-1] / 10, [0, *taken], [0, *gained]) / gained[-1]


def test_the_threshold_gives_the_best_f1():
    rows = predictions(0)
    precision, recall, cuts = metrics.precision_recall_curve(
        rows["churned"], rows["probability"], sample_weight=rows["weight"].to_numpy()
    )
    ours = macros.query(macros.sql("best_threshold", "given", ["seed"]), rows)["threshold"].item()
    assert ours == cuts[np.argmax(precision * recall / (precision + recall + 1e-12))]


def metrics_of(rows):
    return macros.query(macros.sql("classification_metrics", "given", ["seed"]), rows).sort(
        "seed", "metric"
    )


@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_scikit_learns(seed):
    rows = predictions(seed)
    references = {
        "roc_auc": metrics.roc_auc_score,
        "pr_auc": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "f1": lambda y, p, **weights: metrics.f1_score(y, p >= 0.3, **weights),
        "mcc": lambda y, p, **weights: metrics.matthews_corrcoef(y, p >= 0.3, **weights),
        "lift_top_tenth": lambda y, p, sample_weight: 10 * top_share(rows, y),
        "money_top_tenth": lambda y, p, sample_weight: top_share(rows, y * rows["value"]),
    }
    expected = {
        name: score(rows["churned"], rows["probability"], sample_weight=rows["weight"].to_numpy())
        for name, score in references.items()
    }
    assert dict(metrics_of(rows).select("metric", "value").rows()) == pytest.approx(expected)


def test_metric_intervals_cover_the_truth_even_when_customers_repeat():
    truth = metrics_of(predictions(999, 200_000)).select("metric", truth="value")
    samples = metrics_of(pl.concat(predictions(seed, repeats=3) for seed in range(300))).join(
        truth, "metric"
    )
    coverage = samples.group_by("metric").agg(
        pl.col("truth").is_between("value_low", "value_high").mean()
    )
    assert coverage["truth"].is_between(0.9, 0.995).all(), coverage
