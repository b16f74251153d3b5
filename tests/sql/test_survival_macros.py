"""Kaplan–Meier, log-rank and the posteriors, against lifelines and numerical integration."""

import lifelines
import numpy as np
import polars as pl
import pytest
from lifelines.statistics import logrank_test
from scipy import integrate, optimize, stats

import macros
from support import random_lifetimes, table


@pytest.mark.parametrize("seed", range(4))
def test_kaplan_meier_equals_lifelines(seed):
    rows = random_lifetimes(seed, late_share=0.3 * (seed > 0))
    curves = macros.query(macros.sql("kaplan_meier", "given", ["kind"], entry="entry"), rows)
    for (kind,), own in rows.group_by("kind"):
        ours = curves.filter(kind=kind).sort("duration")
        theirs = lifelines.KaplanMeierFitter().fit(
            *own.select("duration", "churned").to_numpy().T, entry=own["entry"].to_numpy()
        )
        times = ours["duration"].to_numpy()
        assert np.allclose(ours["survival"], theirs.survival_function_.loc[times].iloc[:, 0])
        assert np.allclose(
            ours.select("survival_low", "survival_high"), theirs.confidence_interval_.loc[times]
        )
        is_alive = ours["survival"].to_numpy() > 0
        medians = theirs.conditional_time_to_event_.loc[times].iloc[:, 0].to_numpy()
        assert np.array_equal(
            ours["median_remaining"].fill_null(np.inf).to_numpy()[is_alive], medians[is_alive]
        )


def test_one_censored_on_the_day_that_another_leaves_is_still_at_risk():
    rows = table("duration churned", (0, True), (5, True), (5, False), (9, True))
    curve = macros.query(macros.sql("kaplan_meier", "given"), rows).sort("duration")
    assert curve.select("at_risk", "survival", "median_remaining").rows() == [
        (4, 0.75, 9),
        (3, 0.5, 4),
        (1, 0, None),
    ]


def log_rank_by_hand(rows, kind, above=-1, up_to=np.inf):
    excess = variance = 0
    for time in rows.filter("churned", pl.col("duration").is_between(above, up_to, "right"))[
        "duration"
    ].unique():
        present = rows.filter(pl.col("entry") < time, pl.col("duration") >= time)
        left = present.filter("churned", duration=time)
        if len(present) > 1:
            chance = stats.hypergeom(len(present), (present["kind"] == kind).sum(), len(left))
            excess, variance = (
                excess + (left["kind"] == kind).sum() - chance.mean(),
                variance + chance.var(),
            )
    return stats.chi2.sf(excess**2 / variance, 1)


@pytest.mark.parametrize("seed", range(3))
def test_log_rank_equals_lifelines(seed):
    rows = random_lifetimes(seed, rows=400 * (1 + 5 * seed), late_share=0)
    for kind, p in (
        macros.query(macros.sql("log_rank", "given", "kind"), rows)
        .select("kind", "log_rank_p")
        .rows()
    ):
        own, rest = (
            rows.filter((pl.col("kind") == kind) == side).to_pandas() for side in (True, False)
        )
        assert p == pytest.approx(
            logrank_test(own.duration, rest.duration, own.churned, rest.churned).p_value,
            rel=1e-6,
            abs=0,
        )


def test_log_rank_with_late_entry_and_in_bands():
    """lifelines's log-rank test takes no entry times."""
    rows, bands = random_lifetimes(5), {"all": (-1, 99), "young": (-1, 4), "old": (4, 99)}
    relation = f"(select * from (values {', '.join(str((k, *v)) for k, v in bands.items())}) t(band, above, up_to))"
    ours = macros.query(
        macros.sql("log_rank", "given", "kind", entry="entry", bands=relation), rows
    )
    assert len(ours) == 9
    for kind, band, p in ours.select("kind", "band", "log_rank_p").rows():
        assert p == pytest.approx(log_rank_by_hand(rows, kind, *bands[band]), rel=1e-6)


def by_quadrature(log_density):
    """The mean of exp(x), the quantiles of x at 2.5, 50 and 97.5%, and the mass below 0."""
    peak = optimize.minimize_scalar(
        lambda x: -log_density(x), bounds=(-40, 20), options={"xatol": 1e-9}
    ).x
    low, high = (
        optimize.brentq(lambda x: log_density(x) - log_density(peak) + 40, peak, peak + side)
        for side in (-60, 60)
    )

    def mass(up_to, factor=lambda x: 1):
        return integrate.quad(
            lambda x: factor(x) * np.exp(log_density(x) - log_density(peak)), low, up_to
        )[0]

    quantiles = [
        optimize.brentq(lambda x, q=q: mass(x) / mass(high) - q, low, high)
        for q in (0.025, 0.5, 0.975)
    ]
    return (
        mass(high, np.exp) / mass(high),
        *np.exp(quantiles),
        mass(np.clip(0, low, high)) / mass(high),
    )


def test_the_rate_posterior_equals_numerical_integration():
    counts = [
        (0, 0),
        (0, 3),
        (0, 1e7),
        (1, 0.5),
        (3, 200),
        (50, 1e6),
        (1000, 2e4),
        (1e6, 1e6),
        (1e6, 4e9),
    ]
    rows = table("churned exposure", *[(float(d), float(e)) for d, e in counts]).with_row_index("n")
    ours = macros.query(macros.sql("rate_posterior", "given", ["n"], 0.01), rows).sort("n")
    for (d, e), (_, *figures) in zip(counts, ours.rows(), strict=True):
        mean, low, _, high, _ = by_quadrature(
            lambda x, d=d, e=e: d * x - e * np.exp(x) + stats.norm.logpdf(x, np.log(0.01), 1.5)
        )
        assert np.allclose(
            np.log(figures), np.log([mean, low, high]), rtol=0, atol=1e-3 * np.log(high / low)
        )


def test_rate_intervals_cover_a_planted_rate():
    rng = np.random.default_rng(0)
    leaves = rng.exponential(1 / 0.004, (1500, 60))
    seen = rng.uniform(0, 365, leaves.shape)
    rows = pl.DataFrame(
        {"churned": (leaves <= seen).sum(axis=1), "exposure": np.minimum(leaves, seen).sum(axis=1)}
    )
    ours = macros.query(
        macros.sql("rate_posterior", "given", ["n"], 0.01), rows.with_row_index("n")
    )
    assert ((ours["rate_low"] < 0.004) & (ours["rate_high"] > 0.004)).mean() == pytest.approx(
        0.95, abs=0.017
    )


def test_the_ratio_is_adjusted_for_its_strata():
    # The group is mostly young, and the young leave ten times as fast; at each age it is the safer.
    strata = [(720, 9000.0, 100, 1000.0), (8, 1000.0, 90, 9000.0)]
    rows = table("churned exposure other_churned other_exposure", *strata)
    (ours,) = macros.query(macros.sql("ratio_posterior", "given", []), rows).rows()

    def log_density(x):
        shares = [
            stats.binom.logpmf(d, d + d2, 1 / (1 + e2 / e * np.exp(-np.clip(x, -25, 25))))
            for d, e, d2, e2 in strata
        ]
        return sum(shares) + stats.norm.logpdf(x, 0, 1.5 * np.sqrt(2))

    _, low, median, high, lower = by_quadrature(log_density)
    assert ours == pytest.approx((median, low, high, lower), rel=1e-3)
    assert median == pytest.approx(0.8, abs=0.01)
