"""The random survival forest (Ishwaran and others, 2008): log-rank splits on binned features,
and the mean of the leaves' Kaplan–Meier curves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from churnhouse.learn.export_trees import PlainTree
from churnhouse.learn.survival import trees
from churnhouse.learn.survival.lifetimes import Lifetimes
from churnhouse.learn.survival.metrics import concordance
from churnhouse.learn.threads import CORES, in_threads

MOST_TIMES = 64
_BINNED_FROM = 20_000

Tree = tuple[np.ndarray, np.ndarray, np.ndarray]
"""What `trees.grow` returns."""


@dataclass(frozen=True)
class Forest:
    times: np.ndarray
    edges: list[np.ndarray]
    """For each feature. A value has code 1 plus the number of edges below it."""
    trees: list[Tree]
    seed: int

    def survival(self, x: np.ndarray) -> np.ndarray:
        """[rows, times]"""
        return self._survival(_codes(x, self.edges).T.copy(), None)

    def out_of_bag(self, x: np.ndarray) -> np.ndarray:
        """The same for the rows that it was grown on, each from the trees that didn't draw it."""
        unseen = [counts == 0 for counts in self._draws(len(x))]
        return self._survival(_codes(x, self.edges).T.copy(), unseen)

    def risk(self, survival: np.ndarray) -> np.ndarray:
        return risk(self.times, survival)

    def plain_trees(self) -> list[PlainTree]:
        """For export, with thresholds as values and each tree's falls divided by their number."""
        limits = np.full((len(self.edges), trees.BINS), np.inf)
        limits[:, 0] = -np.inf
        for row, edges in zip(limits, self.edges, strict=True):
            row[1 : len(edges) + 1] = edges

        def plain(nodes: np.ndarray, slots: np.ndarray, falls: np.ndarray) -> PlainTree:
            feature, last_bin, missing_as, left = nodes.T
            leaves = np.flatnonzero(feature < 0)
            leaves = leaves[np.argsort(nodes[leaves, 2], kind="stable")]
            owners = np.repeat(leaves, nodes[leaves, 3] - nodes[leaves, 2])
            splits = feature, limits[feature, last_bin], missing_as <= last_bin, left, left + 1
            return PlainTree(*splits, owners, slots, falls / len(self.trees))

        return [plain(*tree) for tree in self.trees]

    def _draws(self, rows: int) -> Iterator[np.ndarray]:
        return (_bootstrap(rows, self.seed, number) for number in range(len(self.trees)))

    def _survival(self, codes: np.ndarray, voting: list[np.ndarray] | None) -> np.ndarray:
        totals = np.zeros((len(codes), len(self.times)), np.float32)

        def add(rows: np.ndarray) -> None:
            for number, tree in enumerate(self.trees):
                trees.add_falls(
                    *tree, codes, rows[voting[number][rows]] if voting else rows, totals
                )

        in_threads(add, np.array_split(np.arange(len(codes)), CORES))
        votes = np.sum(voting, axis=0).clip(1)[:, None] if voting else len(self.trees)
        return (1 - totals.cumsum(axis=1) / votes).clip(0, 1)


def risk(times: np.ndarray, survival: np.ndarray) -> np.ndarray:
    """One number to rank by: the time lost to leaving, up to the last of `times`."""
    return (1 - survival) @ np.diff(times, append=times[-1] + 1)


def time_grid(lifetimes: Lifetimes, including: float | None = None) -> np.ndarray:
    """The times at which anyone left or, if those are many, quantiles of them."""
    leaving = lifetimes.duration[lifetimes.churned]
    times = np.unique(leaving)
    if len(times) > MOST_TIMES:
        times = np.quantile(leaving, np.linspace(0, 1, MOST_TIMES), method="higher")
    return np.unique([*times, lifetimes.duration.max(), including or times[0]])


def grow_forest(
    x: np.ndarray,
    lifetimes: Lifetimes,
    *,
    size: int = 100,
    leaf_size: int = 5,
    tried: int | None = None,
    times: np.ndarray | None = None,
    seed: int = 0,
) -> Forest:
    """`x` is [rows, features], with NaN for missing. Code categories with `category_order`.

    Each node tries `tried` features, by default the square root of their number.
    """
    times = time_grid(lifetimes) if times is None else times
    edges = [_edges(column) for column in x[:: math.ceil(len(x) / _BINNED_FROM)].T]
    codes, records = _codes(x, edges), _records(lifetimes, times)
    weights = lifetimes.weight.astype(np.float32)
    tried = tried or math.ceil(math.sqrt(x.shape[1]))

    def grow(number: int) -> Tree:
        counts = _bootstrap(len(x), seed, number)
        return trees.grow(codes, records, weights, counts, tried, leaf_size, seed * size + number)

    return Forest(times, edges, in_threads(grow, range(size)), seed)


def category_order(codes: np.ndarray, count: int, lifetimes: Lifetimes) -> np.ndarray:
    """The categories 0 … count − 1 from safest to riskiest. As ranks in that order, one
    threshold can set any risky group of them apart."""
    scores = np.bincount(codes, lifetimes.weight * lifetimes.residuals(), count)[:count]
    return np.argsort(
        scores / (np.bincount(codes, lifetimes.weight, count)[:count] + 10), kind="stable"
    )


def permutation_importance(forest: Forest, x: np.ndarray, lifetimes: Lifetimes) -> np.ndarray:
    """How far the C-index on these held-out rows falls when each feature is shuffled."""
    rng = np.random.default_rng(forest.seed)
    codes = _codes(x, forest.edges).T.copy()

    def score(shuffled: int | None) -> float:
        changed = codes.copy()
        if shuffled is not None:
            changed[:, shuffled] = rng.permutation(codes[:, shuffled])
        return concordance(lifetimes, forest.risk(forest._survival(changed, None)))

    return score(None) - np.array([score(feature) for feature in range(x.shape[1])])


def _bootstrap(rows: int, seed: int, number: int) -> np.ndarray:
    drawn = np.random.default_rng([seed, number]).integers(rows, size=rows)
    return np.bincount(drawn, minlength=rows).astype(np.uint8)


def _edges(column: np.ndarray) -> np.ndarray:
    known = np.sort(column[~np.isnan(column)].astype(np.float32))
    values = np.unique(known)
    most = trees.BINS - 3  # the first and last codes are kept for missing values
    if len(values) <= most + 1:
        return values[:-1] + np.diff(values) / 2
    return np.unique(known[np.arange(1, most + 1) * len(known) // (most + 1)])


def _codes(x: np.ndarray, edges: list[np.ndarray]) -> np.ndarray:
    """[features, rows]"""
    codes = np.empty(x.shape[::-1], np.uint8)

    def fill(feature: int) -> None:
        column = x[:, feature].astype(np.float32)
        found = np.searchsorted(edges[feature], column) + 1
        codes[feature] = np.where(np.isnan(column), trees.MISSING, found)

    in_threads(fill, range(len(edges)))
    return codes


def _records(lifetimes: Lifetimes, times: np.ndarray) -> np.ndarray:
    """As `trees.grow` takes them. Slot t covers (times[t − 1], times[t]]."""

    def slot(moments: np.ndarray) -> np.ndarray:
        """The last slot that is lived through, more than half counting as whole."""
        following = np.searchsorted(times, moments, "right")
        edges = np.concatenate([[-np.inf], times, [np.inf]])
        is_late = (moments - edges[following] > edges[following + 1] - moments) & (following > 0)
        return following - 1 + is_late

    leaving = np.searchsorted(times, lifetimes.duration).clip(max=len(times) - 1)
    ends = np.where(lifetimes.churned, leaving, slot(lifetimes.duration))
    late = np.flatnonzero(lifetimes.entry >= 0)
    entries = np.minimum(slot(lifetimes.entry[late]), (ends - lifetimes.churned)[late])
    records = np.array(
        [
            np.concatenate([np.arange(len(ends)), late]),
            np.concatenate([ends, entries]),
            np.concatenate([lifetimes.churned, -np.ones(len(late))]),
        ],
        np.int32,
    )
    return np.ascontiguousarray(records[:, np.argsort(-records[1].astype(np.int16), kind="stable")])
