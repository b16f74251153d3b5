"""A fit that is ready to score."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from churnhouse_udfs.encoding import Encoding, Tensors
from churnhouse_udfs.errors import ChurnhouseError
from churnhouse_udfs.rows import Rows, field, in_parts, numbers
from churnhouse_udfs.sessions import Session

ELAPSED = "lifetime_so_far"
"""The field that says how far into its curve a row already is. Snapshots start at 0."""
_UNSEEN_SHARE = 1e-3
"""Mixed into every curve, so that one who outlived all like them still has a future."""


def log_odds(probability: np.ndarray) -> np.ndarray:
    probability = probability.astype(float).clip(1e-7, 1 - 1e-7)
    return np.log(probability / (1 - probability))


def calibrated(log_odds: np.ndarray, slope: float, shift: float) -> np.ndarray:
    return 1 / (1 + np.exp(-slope * log_odds - shift))


def time_so_far(rows: pa.StructArray) -> np.ndarray:
    is_begun = rows.type.get_field_index(ELAPSED) >= 0
    return numbers(field(rows, ELAPSED)) if is_begun else np.zeros(len(rows))


@dataclass(frozen=True, eq=False)
class Model:
    encoding: Encoding
    session: Session

    def predict(self, rows: pa.StructArray) -> np.ndarray:
        """The chance of leaving within the horizon."""
        return np.concatenate([self.assess(part)[1] for part in in_parts(rows)])

    def assess(self, rows: Rows) -> tuple[Tensors, np.ndarray]:
        """The packed rows, and that chance. Both are worked out once for these `rows`."""

        def work() -> tuple[Tensors, np.ndarray]:
            tensors = self.encoding.pack(rows)
            return tensors, self.score(tensors, time_so_far(rows.array))

        return rows.kept(self, work)

    def score(self, tensors: Tensors, elapsed: np.ndarray) -> np.ndarray:
        """That chance, for rows that are already packed."""
        raw = self.session.run(tensors)
        if curve := self.encoding.curve:
            raw = 1 - self._staying(raw, np.array([curve.horizon]), elapsed)[:, 0]
        return calibrated(log_odds(raw), self.encoding.slope, self.encoding.shift)

    def run(self, rows: pa.StructArray) -> np.ndarray:
        """The graph's own output."""
        return np.concatenate([self.session.run(self.encoding.pack(p)) for p in in_parts(rows)])

    def survival(
        self, rows: pa.StructArray, ahead: np.ndarray, elapsed: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The chance of staying for each of `ahead` more, [rows, ahead], and each row's cluster.

        `ahead` may differ by row. A negative `elapsed` is the moment before the start.
        """
        output = self.run(rows)
        staying = self._staying(output, ahead, time_so_far(rows) if elapsed is None else elapsed)
        return staying, output[:, -1].astype(np.int32)

    def _staying(self, output: np.ndarray, ahead: np.ndarray, elapsed: np.ndarray) -> np.ndarray:
        if not (curve := self.encoding.curve):
            raise ChurnhouseError("Only forest and hybrid_forest give survival curves.")
        knots = np.array([0 if curve.times[0] > 0 else -1e-9, *curve.times])
        heights = np.column_stack([np.ones(len(output)), output[:, :-1].clip(0, 1)])

        def at(times: np.ndarray) -> np.ndarray:
            left, part = np.divmod(np.interp(times, knots, np.arange(len(knots))), 1)
            low, high = (
                np.take_along_axis(heights, (left.astype(int) + step).clip(max=len(knots) - 1), 1)
                for step in (0, 1)
            )
            own = (low + part * (high - low)) * np.exp(
                -curve.tail_hazard * (times - knots[-1]).clip(0)
            )
            usual = np.exp(-curve.tail_hazard * times.clip(0))
            return ((1 - _UNSEEN_SHARE) * own + _UNSEEN_SHARE * usual).clip(1e-300)

        # Rows mostly share their times, which then need placing only once.
        start, ahead = (
            own[:1] if (own == own[:1]).all() else own
            for own in (elapsed[:, None], np.atleast_2d(ahead))
        )
        return (at(start.clip(0) + ahead) / at(start)).clip(0, 1)
