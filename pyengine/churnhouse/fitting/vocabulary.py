"""Learns an encoding from training rows: the categories, the event types and the scales."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from churnhouse.fitting.examples import Plan
from churnhouse_udfs.encoding import Column, Sequence
from churnhouse_udfs.models import ELAPSED
from churnhouse_udfs.rows import field, in_parts, numbers, signed_log

NOT_FEATURES = {"customer_id", "snapshot_day", "days_inactive", ELAPSED}
SEASON = ("season_sine", "season_cosine")
MOST_CATEGORIES, MOST_EVENT_TYPES = 40, 12
FEWEST_HOLDERS = 10
"""A category held by fewer customers would only identify them."""
MOST_TAPS = 30
"""A horizon longer than this many days is read in bins of several days."""


def learn_columns(rows: pa.StructArray, plan: Plan) -> tuple[Column, ...]:
    """Every usable feature that varies among `rows`, in the order of their names."""
    names = sorted({feature.name for feature in rows.type} - NOT_FEATURES - set(plan.left_out))
    if "season_sine" in names and not _spans_a_year(rows, plan):
        names = [name for name in names if name not in SEASON]
    columns = (_learn_column(rows, name) for name in names)
    return tuple(column for column in columns if column)


def learn_sequence(rows: pa.StructArray, plan: Plan, taps: int = MOST_TAPS) -> Sequence:
    """Reads no further back than `rows` reach: a step that training never saw would be noise."""
    entries = pc.list_flatten(field(rows, "activity"))
    counts = pc.value_counts(field(entries, "event_type")).to_pylist()
    common = sorted(counts, key=lambda count: (-count["counts"], count["values"]))
    event_types = tuple(count["values"] for count in common[:MOST_EVENT_TYPES])
    measures = tuple(entry.name for entry in entries.type)[3:]
    channels = len(event_types) + 1 + len(measures)
    reach = pc.max(field(rows, "snapshot_day")).as_py() - plan.first_day
    sequence = Sequence(
        horizon=plan.horizon,
        steps=int(np.clip(reach // plan.horizon + 1, 1, plan.snapshots)),
        taps=min(plan.horizon, taps) if plan.has_events else 1,
        event_types=event_types,
        measures=measures,
        scales=(1.0,) * channels,
    )
    squares, cells = np.zeros((2, channels))
    for part in in_parts(rows):
        filled, channel, totals = sequence.totals(part)
        once = np.unique(filled, return_index=True)[1]
        squares += np.bincount(channel[once], totals[once].astype(np.float64) ** 2, channels)
        cells += np.bincount(channel[once], totals[once] != 0, channels)
    return replace(sequence, scales=tuple(np.sqrt((squares + 1) / (cells + 1)).tolist()))


def _spans_a_year(rows: pa.StructArray, plan: Plan) -> bool:
    """Whether the time of year that will be scored next is among those of `rows`."""
    return bool(np.ptp(field(rows, "snapshot_day").to_numpy()) + plan.label_days >= 360)


def _learn_column(rows: pa.StructArray, name: str) -> Column | None:
    values = field(rows, name)
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        holders = (
            pa.table({"value": values.fill_null(""), "customer": field(rows, "customer_id")})
            .group_by("value")
            .aggregate([("customer", "count_distinct")])
            .sort_by([("customer_count_distinct", "descending"), ("value", "ascending")])
        )
        common = holders.filter(pc.field("customer_count_distinct") >= FEWEST_HOLDERS)["value"]
        categories = tuple(common[:MOST_CATEGORIES].to_pylist())
        return Column(name, categories) if categories and len(holders) > 1 else None

    logs = signed_log(numbers(values))
    known = logs[~np.isnan(logs)]
    if len(known) == 0 or (len(known) == len(logs) and known.min() == known.max()):
        return None
    scale = float(known.std()) if known.min() < known.max() else 1.0
    return Column(name, (), float(known.mean()), scale, flags_missing=len(known) < len(logs))
