"""Smoothing splines through many paths at once (Wang 2021, equation 5.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cytoloom.frames import Array

_WINDOW = 5
# A slight cost on slope gives a path with one trusted frame a level course, where it would have none.
_SLOPE_COST = 0.003


@dataclass(frozen=True)
class Paths:
    """Rows sorted by `path`, then by `time`, which is counted in typical frame intervals."""

    path: Array
    time: Array

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """For each row, its path's first row and the row after its last."""
        return np.searchsorted(self.path, self.path), np.searchsorted(self.path, self.path, side="right")

    def take(self, rows: Array) -> Paths:
        return Paths(self.path[rows], self.time[rows])

    def middle_rows(self, values: Array) -> Array:
        """For each row, the row that holds the (lower) median of its path's values."""
        first, stop = self.bounds
        return np.lexsort((values, self.path))[(first + stop - 1) // 2]

    def median(self, values: Array) -> Array:
        """For each row, the median of its path's values."""
        return (values[self.middle_rows(values)] + values[self.middle_rows(-values)]) / 2

    def mean(self, values: Array) -> Array:
        first, stop = self.bounds
        return np.bincount(first, values)[first] / (stop - first)

    def running_median(self, values: Array) -> Array:
        """The median of the five nearest rows in each row's path, or of all in a shorter one."""
        first, stop = self.bounds
        size = np.minimum(stop - first, _WINDOW)
        start = np.clip(np.arange(len(values)) - _WINDOW // 2, first, stop - size)
        result = np.empty_like(values)
        for length in np.unique(size):
            rows = size == length
            window = np.sort(values[start[rows, None] + np.arange(length)], axis=1)
            result[rows] = (window[:, (length - 1) // 2] + window[:, length // 2]) / 2
        return result

    def smooth(self, values: Array, weights: Array, rho: float) -> Array:
        """Minimise rho * weighted squared error + (1 - rho) * squared second derivative, for each feature.

        A row of weight 0 is interpolated. Each path needs one row with some weight.
        """
        from scipy.linalg import solveh_banded

        joined = self.path[1:] == self.path[:-1]
        step = np.where(joined, np.maximum(np.diff(self.time), 1e-2), 1)
        # The three lower diagonals of the normal equations. Paths do not touch, so one solve serves all.
        bands = np.zeros((3, len(values)))
        bands[0] = rho * weights
        slope = _SLOPE_COST * rho * joined / step
        bands[0, :-1] += slope
        bands[0, 1:] += slope
        bands[1, :-1] -= slope
        stencil = (1 / step[:-1], -1 / step[:-1] - 1 / step[1:], 1 / step[1:])
        cost = (1 - rho) * (joined[:-1] & joined[1:]) * 2 / (step[:-1] + step[1:])
        for i in range(3):
            for j in range(i, 3):
                bands[j - i, i : i + len(cost)] += cost * stencil[i] * stencil[j]
        return solveh_banded(bands, rho * weights[:, None] * values, lower=True)
