"""The random survival forest, and the hybrid that grows one in each cluster.

From events and subscriptions, a row is a snapshot and time counts from it. From a lifetimes
table, a row is a whole lifetime.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from churnhouse.fitting import survival_report
from churnhouse.fitting.backtest import Task, backtest_and_train
from churnhouse.fitting.fit import Artifact, Fit
from churnhouse.fitting.folds import Fold
from churnhouse.fitting.progress import say
from churnhouse.fitting.vocabulary import learn_columns
from churnhouse.learn.export_trees import survival_graph
from churnhouse.learn.survival import forest as forests
from churnhouse.learn.survival.clusters import Clusters, find_clusters
from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse.learn.survival.metrics import concordance, evaluation_times, integrated_brier
from churnhouse_udfs.encoding import Column, Curve, Encoding
from churnhouse_udfs.rows import field, positions

LEAF_SIZES = (2, 5, 15, 50, 150)
MOST_LEAVES = 2000
"""With the two below, this bounds the size of a stored forest."""
TREES_OF_LIFETIMES, TREES_OF_SNAPSHOTS = 100, 60
SNAPSHOT_LEAF_SIZE = 60
"""A customer's snapshots are near copies, so out-of-bag error would choose too small a one."""
SNAPSHOT_TIMES = np.array([0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24])
"""In horizons."""


@dataclass(frozen=True)
class _Grown:
    artifact: Artifact
    clusters: Clusters
    single: forests.Forest | None
    leaf_size: int
    out_of_bag_error: float
    """NaN in a backtest, which has held-out rows to be judged by."""


def fits(task: Task) -> Iterator[Fit]:
    whole = Lifetimes.of(
        task.examples.numbers("duration"),
        task.examples.numbers("has_left") == 1,
        task.examples.numbers("entry"),
        task.examples.weights,
    )
    single_errors = None
    for name in sorted(task.names):  # forest comes before hybrid_forest
        fit, grown = _fit(name, task, whole)
        *judged, final = grown
        metrics = [
            row
            for number, (fold, own) in enumerate(zip(task.folds, judged, strict=True), start=1)
            for row in survival_report.metrics(task, whole, fold, number, own.artifact.model)
        ]
        errors = survival_report.errors(task, whole, task.folds[-1], judged[-1].artifact.model)
        details = {
            "leaf_size": final.leaf_size,
            "out_of_bag_error": round(final.out_of_bag_error, 6),
        }
        lists = {} if task.plan.has_labels else {"metrics": metrics}  # labels have no durations
        if single := judged[-1].single:
            single_errors = errors
            lists["drivers"] = survival_report.drivers(
                task, whole, single, judged[-1].artifact.encoding
            )
        else:
            details |= {"bic": final.clusters.bic, "inertia": final.clusters.inertia}  # type: ignore[dict-item]
            lists["clusters"] = survival_report.describe_clusters(task, final.artifact.model)
            if single_errors is not None:
                metrics.append(survival_report.rank_test(task, single_errors, errors))
        yield replace(fit, details=details, lists=lists)


def _fit(name: str, task: Task, whole: Lifetimes) -> tuple[Fit, list[_Grown]]:
    """The fit, and what was grown for each fold and then for it."""
    examples, plan = task.examples, task.plan
    grown = []

    def train(rows: np.ndarray, fold: Fold | None) -> Artifact:
        rows = examples.labelled(rows, 200_000)
        known = whole[rows]
        if fold and fold.is_by_time:  # nothing that happened after the fold began
            closes = examples.days[fold.held_out].min() - (plan.label_days - plan.horizon)
            known = known.censored_at(closes - examples.days[rows])
        grown.append(_grow(task, rows, known, name == "hybrid_forest", is_final=fold is None))
        return grown[-1].artifact

    if not plan.has_lifetimes:
        return backtest_and_train(name, task, train, {}), grown
    say(f"{name}: training on {len(whole):,} lifetimes")
    train(task.folds[0].train, task.folds[0])
    return Fit(name, train(task.all_rows, None), []), grown


def _grow(
    task: Task, rows: np.ndarray, known: Lifetimes, is_hybrid: bool, is_final: bool
) -> _Grown:
    plan, features = task.plan, task.examples.features.take(rows)
    columns = learn_columns(features, plan)

    def ranked(column: Column) -> Column:
        if not column.categories:
            return replace(column, is_raw=True)
        codes = positions(field(features, column.name), column.categories)
        order = forests.category_order(codes, len(column.categories), known)
        return Column(column.name, tuple(column.categories[i] for i in order), is_raw=True)

    if plan.has_lifetimes:
        times, size = forests.time_grid(known), TREES_OF_LIFETIMES
    else:
        # A leaf's curve goes flat once it has run out of customers, so stop while many remain.
        times, size = plan.horizon * SNAPSHOT_TIMES, TREES_OF_SNAPSHOTS
        times = times[times <= max(np.quantile(known.duration, 0.9), plan.horizon)]
        known = known.censored_at(np.full(len(known), times[-1]))
    encoding = Encoding(
        {"raw": tuple(map(ranked, columns)), "scaled": columns if is_hybrid else ()},
        curve=Curve(tuple(times.tolist()), _tail_hazard(known), plan.horizon),
    )
    x, scaled = encoding.pack(features).values()
    tried = int(np.ceil(x.shape[1] / 2)) if x.shape[1] <= 16 else None
    leaf_size = _leaf_size(x, known, times, tried) if plan.has_lifetimes else SNAPSHOT_LEAF_SIZE

    clusters = find_clusters(scaled, known.churned) if is_hybrid else Clusters(scaled[:1], [], [])
    members = clusters.assign(scaled)
    groups = [members == cluster for cluster in range(len(clusters.centres))]
    parts = [
        forests.grow_forest(
            x[own], known[own], size=size, leaf_size=leaf_size, tried=tried, times=times
        )
        for own in groups
    ]

    error = np.nan
    if is_final:
        risk = np.empty(len(x))
        for own, forest in zip(groups, parts, strict=True):
            risk[own] = forest.risk(forest.out_of_bag(x[own]))
        error = 1 - concordance(known, risk)

    graph = survival_graph(
        [part.plain_trees() for part in parts], x.shape[1], len(times), clusters.centres
    )
    single = None if is_hybrid else parts[0]
    return _Grown(Artifact(graph, encoding), clusters, single, leaf_size, error)


def _leaf_size(x: np.ndarray, known: Lifetimes, times: np.ndarray, tried: int | None) -> int:
    """The one with the lowest out-of-bag integrated Brier score."""
    judged = evaluation_times(known)

    def error(leaf_size: int) -> float:
        forest = forests.grow_forest(
            x, known, size=60, leaf_size=leaf_size, tried=tried, times=times
        )
        curves = np.column_stack([np.ones(len(x)), forest.out_of_bag(x)])
        at_entry = np.take_along_axis(
            curves, np.searchsorted(times, known.entry, "right")[:, None], 1
        )
        later = curves[:, np.searchsorted(times, judged, "right")] / at_entry.clip(1e-6)
        return integrated_brier(known, judged, later.clip(0, 1))

    return min((size for size in LEAF_SIZES if size >= len(x) / MOST_LEAVES), key=error)


def _tail_hazard(known: Lifetimes) -> float:
    """The rate of leaving among those who lasted longer than most."""
    start = np.quantile(known.duration, 0.9) / 2
    exposure = known.weight @ (known.duration - np.maximum(known.entry, start)).clip(0)
    leavers = known.weight @ (known.churned & (known.duration > start))
    return float((leavers + 0.5) / max(exposure, 1e-9))
