"""Censored durations, and the Kaplan–Meier curve of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Lifetimes:
    """Each array is [N]."""

    duration: np.ndarray
    churned: np.ndarray
    entry: np.ndarray
    """-1 for those at risk from the start, a duration of 0 included."""
    weight: np.ndarray

    @classmethod
    def of(
        cls,
        duration: np.ndarray,
        churned: np.ndarray,
        entry: np.ndarray | None = None,
        weight: np.ndarray | None = None,
    ) -> Self:
        ones = np.ones(len(duration))
        return cls(
            np.asarray(duration, float),
            np.asarray(churned, bool),
            -ones if entry is None else np.where(entry > 0, entry, -1.0),
            ones if weight is None else weight,
        )

    def __len__(self) -> int:
        return len(self.duration)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def censored_at(self, limit: np.ndarray) -> Self:
        known = self.churned & (self.duration <= limit)
        return type(self)(np.minimum(self.duration, limit), known, self.entry, self.weight)

    def at_risk(self, times: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """The total weight at risk at each of the sorted `times`; or of `values`, [N]."""
        weight = self.weight if values is None else values
        first, after = (np.searchsorted(times, t, "right") for t in (self.entry, self.duration))
        size = len(times) + 1
        changes = np.bincount(after, weight, size) - np.bincount(first, weight, size)
        return np.cumsum(changes[::-1])[::-1][1:]

    def kaplan_meier(self, at: np.ndarray, of_censoring: bool = False) -> np.ndarray:
        """Survival at the times `at`; or the chance of being still uncensored."""
        times, place = np.unique(self.duration, return_inverse=True)
        at_risk, ending = self.at_risk(times), np.bincount(place, self.weight * self.churned)
        if of_censoring:
            at_risk, ending = at_risk - ending, np.bincount(place, self.weight * ~self.churned)
        hazard = np.divide(ending, at_risk, out=np.zeros(len(times)), where=ending > 0)
        return np.append(1, np.cumprod(1 - hazard.clip(0, 1)))[np.searchsorted(times, at, "right")]

    def residuals(self) -> np.ndarray:
        """Who left, less how much each was expected to: the log-rank scores."""
        times, place = np.unique(self.duration, return_inverse=True)
        hazard = np.bincount(place, self.weight * self.churned) / self.at_risk(times).clip(1e-12)
        total = np.append(0, np.cumsum(hazard))
        return self.churned - total[place + 1] + total[np.searchsorted(times, self.entry, "right")]
