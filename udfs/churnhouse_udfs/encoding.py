"""Packs rows of churn_int_model_inputs into the tensors that a model reads.

An `Encoding` is frozen in its fit, and finds everything by name. So a new event type, category
or column never shifts a position, and training and scoring cannot drift apart.
"""

import json
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from churnhouse_udfs.rows import Rows, field, signed_log

Tensors = dict[str, np.ndarray]

MOST_DEVIATIONS = 6
"""Standardised values are clipped here, so that one wild number cannot decide a score."""


OTHER_TYPES = "(other types)"


class Cell(NamedTuple):
    """What one number of a tensor stands for."""

    path: str
    feature: str
    lag: int = 0
    """Days before the snapshot: the fewest that the cell covers."""
    part: str = ""
    """Where a feature takes several numbers: which category, or that it is empty."""


def flat(tensor: np.ndarray) -> np.ndarray:
    """[rows, everything else]."""
    return tensor.reshape(len(tensor), math.prod(tensor.shape[1:]))


@dataclass(frozen=True)
class Column:
    """One feature: one-hot if it has categories, else log-scaled and standardised.

    Trees read it raw instead: the number or the category's position, and NaN if unknown.
    """

    name: str
    categories: tuple[str, ...] = ()
    mean: float = 0.0
    scale: float = 1.0
    flags_missing: bool = False
    is_raw: bool = False

    @property
    def width(self) -> int:
        return 1 if self.is_raw else len(self.categories) or 1 + self.flags_missing

    @property
    def parts(self) -> list[str]:
        if self.categories and not self.is_raw:
            return [f"={category}" for category in self.categories]
        return ["", " is empty"][: self.width]

    def write(self, rows: Rows, out: np.ndarray) -> None:
        """Fill `out`, [width, rows]."""
        if self.categories:
            places, known = rows.positions(self.name, self.categories), len(self.categories)
            out[:] = (
                np.where(places < known, places, np.nan)
                if self.is_raw
                else places == np.arange(known)[:, None]
            )
        elif self.is_raw:
            out[0] = rows.numbers(self.name)
        else:
            out[0] = (rows.logs(self.name) - self.mean) / self.scale
            is_missing = np.isnan(out[0].clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=out[0]))
            out[0, is_missing] = 0
            out[1:] = is_missing


def matrix(columns: tuple[Column, ...], rows: Rows) -> np.ndarray:
    """[rows, total width]; one column of zeros if there are none, as no layer may be empty."""
    out = np.zeros((max(1, sum(column.width for column in columns)), len(rows)), np.float32)
    start = 0
    with np.errstate(over="ignore"):
        for column in columns:
            column.write(rows, out[start : start + column.width])
            start += column.width
    return np.ascontiguousarray(out.clip(-1e30, 1e30, out=out).T)


@dataclass(frozen=True)
class Sequence:
    """The daily activity of `steps` horizons, each cut into `taps` equal parts.

    Its channels are the known event types, all other types together, then `measures`.
    """

    horizon: int
    steps: int
    taps: int
    event_types: tuple[str, ...]
    measures: tuple[str, ...]
    scales: tuple[float, ...]
    """What each channel is divided by, after the logarithm."""

    def cells(self) -> dict[str, list[Cell]]:
        channels = (*self.event_types, OTHER_TYPES, *self.measures)
        lags = [-(-ago * self.horizon // self.taps) for ago in range(self.steps * self.taps)][::-1]
        steps = range(self.steps - 1, -1, -1)
        return {
            "activity": [Cell("activity", channel, lag) for lag in lags for channel in channels],
            "status": [Cell("status", "had_lapsed", ago * self.horizon) for ago in steps],
        }

    def totals(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The filled cells of [rows, steps × taps, channels]: their flat positions, channels and
        log totals. A cell is listed as often as entries fall in it."""
        entries, owners = rows.activity
        length, width = self.steps * self.taps, len(self.scales)
        ago = field(entries.array, "days_ago").to_numpy() * np.int64(self.taps) // self.horizon
        is_seen = (ago >= 0) & (ago < length)
        starts = (owners * length + (length - 1 - ago)) * width

        parts = []
        for place, name in enumerate(("quantity", *self.measures)):
            values = entries.numbers(name)
            own = np.flatnonzero(is_seen & (np.abs(values) > 0))
            channel = (
                np.full(len(own), len(self.event_types) + place)
                if place
                else entries.positions("event_type", self.event_types)[own]
            )
            parts.append((starts[own] + channel, channel, values[own]))
        filled, channels, values = map(np.concatenate, zip(*parts, strict=True))
        totals = np.bincount(filled, values)[filled]
        return filled, channels, signed_log(totals.astype(np.float32))

    def pack(self, rows: Rows) -> Tensors:
        activity = np.zeros((len(rows), self.steps, self.taps * len(self.scales)), np.float32)
        filled, channels, totals = rows.kept(replace(self, scales=()), lambda: self.totals(rows))
        activity.ravel()[filled] = totals / np.array(self.scales)[channels]

        lists = field(rows.array, "lapsed_steps")
        ago, owner = pc.list_flatten(lists).to_numpy(), pc.list_parent_indices(lists).to_numpy()
        status = np.zeros((len(rows), self.steps), np.float32)
        status[owner[ago < self.steps], self.steps - 1 - ago[ago < self.steps]] = 1
        return {"activity": activity, "status": status}


@dataclass(frozen=True)
class Curve:
    """Marks a graph whose output is survival at each of `times`, and then the row's cluster."""

    times: tuple[float, ...]
    tail_hazard: float
    """The rate of leaving beyond the last time."""
    horizon: float


@dataclass(frozen=True)
class Encoding:
    """A model's inputs (named groups of columns, and perhaps a sequence), and how to read its
    output: a probability whose log odds are multiplied by `slope` and moved by `shift`."""

    groups: dict[str, tuple[Column, ...]]
    sequence: Sequence | None = None
    is_flat: bool = False
    """All the tensors are joined side by side, as "raw"."""
    curve: Curve | None = None
    slope: float = 1.0
    shift: float = 0.0

    def pack(self, rows: pa.StructArray | Rows) -> Tensors:
        rows = Rows.of(rows)
        tensors = {name: matrix(columns, rows) for name, columns in self.groups.items()}
        tensors |= self.sequence.pack(rows) if self.sequence else {}
        if self.is_flat:
            return {"raw": np.hstack([flat(part) for part in tensors.values()])}
        return tensors

    def cells(self) -> dict[str, list[Cell]]:
        """For each tensor of `pack`, a cell for each number of a row. Padding has no feature."""
        cells = {
            name: [Cell(name, column.name, 0, part) for column in columns for part in column.parts]
            or [Cell(name, "")]
            for name, columns in self.groups.items()
        }
        cells |= self.sequence.cells() if self.sequence else {}
        return {"raw": [cell for own in cells.values() for cell in own]} if self.is_flat else cells

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        def build(kind: type, fields: dict[str, Any] | None) -> Any:
            return fields and kind(
                **{k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
            )

        data = json.loads(text)
        data["groups"] = {
            name: tuple(build(Column, column) for column in columns)
            for name, columns in data["groups"].items()
        }
        parts = {
            "sequence": build(Sequence, data["sequence"]),
            "curve": build(Curve, data["curve"]),
        }
        return cls(**data | parts)
