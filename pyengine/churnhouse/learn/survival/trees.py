"""Grows and walks survival trees on binned features. These loops are compiled by numba.

A node is a list of records, latest first. A row has a record where it ends and, if it entered
late, one of negative weight where it entered. A running sum down the list is then the number at
risk, and doing that sum for all 64 thresholds of a feature at once gives every exact log-rank
statistic in one pass.
"""

from typing import Any

import numpy as np

from churnhouse_udfs.compiling import compiler

BINS = 64
MISSING = 0
"""The code of a missing value. Each split sends it with the lowest or with the highest."""
_MANY = 14
"""From this many records at one time, counting them by bin first is the faster way."""

compiled = compiler(fastmath=True, error_model="numpy")


@compiled
def _risk_table(
    slots: np.ndarray,
    weights: np.ndarray,
    leaving: np.ndarray,
    table: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Fill a row of `table` for each time with leavers: the end of its records, its slot, those
    at risk and those leaving. Fill each record's log-rank score. Returns the number of rows."""
    count, at_risk, left, hazard = 0, 0.0, 0.0, 0.0
    for i in range(len(slots)):
        at_risk += weights[i]
        left += leaving[i]
        # Hazards are summed from the far end, so a score is short by a constant times its weight.
        scores[i] = leaving[i] + weights[i] * hazard
        if left > 0 and (i + 1 == len(slots) or slots[i + 1] != slots[i]):
            table[count, 0], table[count, 1] = i + 1, slots[i]
            table[count, 2], table[count, 3] = at_risk, left
            hazard += left / at_risk
            count, left = count + 1, 0.0
    for i in range(len(slots)):
        scores[i] -= weights[i] * hazard
    return count


@compiled
def _best_threshold(
    codes: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    scores: np.ndarray,
    table: np.ndarray,
    missing_as: int,
    leaf_size: int,
    total_size: float,
    work: np.ndarray,
) -> tuple[float, int]:
    """The largest squared log-rank statistic of one feature, and the last bin that goes left."""
    work[:] = 0
    below, variance, score_sums, size_sums, pending = work[0], work[1], work[2], work[3], work[4]
    start = np.uint64(0)
    for t in range(len(table) + 1):
        end = np.uint64(table[t, 0] if t < len(table) else len(rows))
        is_many = end - start >= _MANY
        for i in range(start, end):
            code = codes[rows[i]]
            place = np.uint32(missing_as if code == MISSING else code)
            score_sums[place] += scores[i]
            size_sums[place] += sizes[i]
            if is_many:
                pending[place] += weights[i]
            else:
                weight = weights[i]
                for b in range(BINS):
                    below[b] += weight * _FROM[place, b]
        if is_many:
            running = np.float32(0)
            for b in range(BINS):
                running += pending[b]
                below[b] += running
                pending[b] = 0
        start = end
        if t < len(table) and table[t, 2] > 1:
            at_risk, left = table[t, 2], table[t, 3]
            factor = np.float32(left * (at_risk - left) / (at_risk * at_risk * (at_risk - 1)))
            everyone = np.float32(at_risk)
            for b in range(BINS):
                variance[b] += factor * below[b] * (everyone - below[b])

    best, threshold = np.float32(0), -1
    score, size = np.float32(0), np.float32(0)
    for b in range(BINS - 1):
        score += score_sums[b]
        size += size_sums[b]
        is_allowed = (size >= leaf_size) & (total_size - size >= leaf_size) & (variance[b] > 1e-5)
        if is_allowed & (score * score > best * variance[b]):
            best, threshold = score * score / variance[b], b
    if threshold >= 0:  # place it midway between the bins that this node has
        following = threshold + 1
        while following < BINS - 1 and size_sums[following] == 0:
            following += 1
        threshold = (threshold + following - 1) // 2
    return float(best), threshold


_FROM = np.triu(np.ones((BINS, BINS), np.float32))


@compiled
def grow(
    codes: np.ndarray,
    records: np.ndarray,
    row_weights: np.ndarray,
    counts: np.ndarray,
    tried: int,
    leaf_size: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One tree on the rows drawn `counts` times each.

    `codes` is [features, rows]. `records` is [3, records]: row, slot, and kind (1 left,
    0 censored, -1 entered). Returns the nodes, [nodes, 4], and the slots and sizes of the falls
    in the leaves' Kaplan–Meier curves. A split is (feature, last bin that goes left, code that
    missing counts as, left child; the right one follows it). A leaf is (-1, 0, start, end) of
    its falls.
    """
    np.random.seed(seed)
    rows, slots = np.empty(records.shape[1], np.uint32), np.empty(records.shape[1], np.int32)
    values = np.empty((4, records.shape[1]), np.float32)
    weights, leaving, sizes, scores = values[0], values[1], values[2], values[3]
    n = 0
    for i in range(records.shape[1]):
        row, kind = records[0, i], records[2, i]
        weight = row_weights[row] * counts[row]
        rows[n], slots[n] = row, records[1, i]
        weights[n], leaving[n] = (-weight if kind < 0 else weight), weight * (kind > 0)
        sizes[n] = kind >= 0
        n += counts[row] > 0

    nodes = np.empty((2 * (n // leaf_size) + 1, 4), np.int32)
    fall_slots, falls = np.empty(n, np.uint8), np.empty(n, np.float32)
    spare_ints, spare = np.empty((n, 2), np.int32), np.empty((n, 3), np.float32)
    table, work = np.empty((256, 4)), np.empty((5, BINS), np.float32)
    features = np.arange(len(codes))
    stack, node_count, fall_count = [(0, 0, n)], 1, 0
    while stack:
        node, start, end = stack.pop()
        own = slice(start, end)
        times = table[: _risk_table(slots[own], weights[own], leaving[own], table, scores[own])]
        size = sizes[own].sum()

        best, feature, threshold, missing_as = 0.0, -1, 0, 0
        for k in range(len(features) if size >= 2 * leaf_size and len(times) else 0):
            if k >= tried and (feature >= 0 or k >= 2 * tried):
                break
            pick = k + int(np.random.random() * 2 * (len(features) - k)) // 2
            features[k], features[pick] = features[pick], features[k]
            side = (BINS - 1) * (np.random.random() < 0.5)
            statistic, place = _best_threshold(
                codes[features[k]], rows[own], weights[own], sizes[own], scores[own],
                times, side, leaf_size, size, work,
            )  # fmt: skip
            if statistic > best:
                best, feature, threshold, missing_as = statistic, features[k], place, side

        if feature < 0:
            nodes[node] = -1, 0, fall_count, fall_count + len(times)
            survival = 1.0
            for t in range(len(times) - 1, -1, -1):
                fall = survival * min(times[t, 3] / times[t, 2], 1.0)
                fall_slots[fall_count], falls[fall_count] = times[t, 1], fall
                survival, fall_count = survival - fall, fall_count + 1
            continue

        # A stable partition keeps both sides in order of time. It writes both ways, unbranched.
        left, right, column = np.uint64(start), np.uint64(0), codes[feature]
        for i in range(np.uint64(start), np.uint64(end)):
            code = column[rows[i]]
            goes_left = (missing_as if code == MISSING else code) <= threshold
            rows[left], slots[left] = spare_ints[right, 0], spare_ints[right, 1] = rows[i], slots[i]
            weights[left] = spare[right, 0] = weights[i]
            leaving[left] = spare[right, 1] = leaving[i]
            sizes[left] = spare[right, 2] = sizes[i]
            left, right = left + np.uint64(goes_left), right + np.uint64(not goes_left)
        for i in range(right):
            at = left + np.uint64(i)
            rows[at], slots[at] = spare_ints[i, 0], spare_ints[i, 1]
            weights[at], leaving[at], sizes[at] = spare[i, 0], spare[i, 1], spare[i, 2]

        nodes[node] = feature, threshold, missing_as, node_count
        middle: Any = np.int64(left)  # numba's int() would leave it unsigned
        stack.append((node_count + 1, middle, end))
        stack.append((node_count, start, middle))
        node_count += 2
    return nodes[:node_count].copy(), fall_slots[:fall_count].copy(), falls[:fall_count].copy()


@compiled
def add_falls(
    nodes: np.ndarray,
    fall_slots: np.ndarray,
    falls: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add the falls of each row's leaf to `totals`, [rows, slots]. `codes` is [rows, features]."""
    for row in rows:
        node = 0
        while nodes[node, 0] >= 0:
            code = codes[row, nodes[node, 0]]
            node = nodes[node, 3] + ((nodes[node, 2] if code == MISSING else code) > nodes[node, 1])
        for i in range(nodes[node, 2], nodes[node, 3]):
            totals[row, fall_slots[i]] += falls[i]
