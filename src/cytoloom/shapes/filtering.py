"""The shape filter (Wang 2021, 5.2): a smooth path through shapes that gives outliers no weight.

Shapes are rows of features in which straight lines are good paths, such as aligned square-root velocities.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from cytoloom.frames import Array
from cytoloom.shapes.smoothing import Paths

type Weighting = Literal["biweight", "bi3", "gaussian"]
# From a guess at the seen rows' features to their distances from it (rows, kinds), as shares of their size.
# The first kind is the distance between shapes; any others only help the biweight.
type Residuals = Callable[[Array], Array]

_ROUNDS = 3
_LOOSE_RHO = 0.01
# The biweight reaches 0 at this many median residuals, but never below the least cutoff.
_CUTOFF, _LEAST_CUTOFF = 7.0, 0.1
_OUTLIER_WEIGHT, _LEAST_WEIGHT = 0.05, 1e-7


def filter_paths(
    paths: Paths, seen: Array, features: Array, residuals: Residuals, weighting: Weighting, rho: float
) -> tuple[Array, Array]:
    """Smooth features for all rows, and which of the `seen` rows are outliers. Only those have `features`."""
    known = paths.take(seen)
    trend = _common_trend(known, features) * (paths.time - paths.time[paths.bounds[0]])[:, None]
    level = np.zeros_like(trend)
    level[seen] = features - trend[seen]

    def fit(weights: Array, rho: float) -> Array:
        first, stop = known.bounds
        spread = np.zeros(len(seen))
        # Of two frames, neither can outvote the other.
        spread[seen] = np.where(stop - first < 3, 1, np.maximum(weights, _LEAST_WEIGHT))
        return paths.smooth(level, spread, rho) + trend

    if weighting == "bi3":
        weights = _bi3(known, residuals(fit(np.ones(len(features)), _LOOSE_RHO)[seen])[:, 0])
    elif weighting == "gaussian":
        weights = _gaussian(
            known, residuals(np.stack([known.median(column) for column in features.T], axis=1))[:, 0]
        )
    else:
        guess = known.running_median(level[seen]) + trend[seen]
        for _ in range(_ROUNDS - 1):
            guess = fit(_biweight(known, residuals(guess)), rho)[seen]
        weights = _biweight(known, residuals(guess))
    first, stop = known.bounds
    # Bi3 gives every frame little weight where all lie about as far from the path. The best is still kept.
    best = weights[np.lexsort((weights, known.path))[stop - 1]]
    return fit(weights, rho), (weights < np.minimum(_OUTLIER_WEIGHT, best)) & (stop - first >= 3)


def _common_trend(paths: Paths, features: Array) -> Array:
    """The median change in a frame, over all paths. With it, even a short track's outlier stands out."""
    joined = (paths.path[1:] == paths.path[:-1]) & (np.diff(paths.time) > 0)
    if not joined.any():
        return np.zeros(features.shape[1])
    return np.median(np.diff(features, axis=0)[joined] / np.diff(paths.time)[joined, None], axis=0)


def _biweight(paths: Paths, residuals: Array) -> Array:
    """Tukey's biweight. The scale is shared by all paths, as one short track cannot tell its own."""
    first, stop = paths.bounds
    telling = residuals[stop - first >= 3]
    if not len(telling):
        return np.ones(len(residuals))
    share = (residuals / np.maximum(_CUTOFF * np.median(telling, axis=0), _LEAST_CUTOFF)).max(axis=1)
    # Most of a path is never rejected, however unusual the cell.
    share /= np.maximum(2 * share[paths.middle_rows(share)], 1)
    return np.maximum(1 - share**2, 0) ** 2


def _bi3(paths: Paths, residual: Array) -> Array:
    """Equations 5.4 to 5.7, with negative weights set to 0."""
    median = paths.median(residual)
    least = residual[np.lexsort((residual, paths.path))[paths.bounds[0]]]
    tolerance = 2 * paths.mean(np.abs(residual - median)) - least
    return np.maximum(1 - (residual / np.maximum(median + tolerance, 1.01 * least + 1e-9)) ** 3, 0) ** 3


def _gaussian(paths: Paths, distance: Array) -> Array:
    """Equations 5.8 and 5.9, scaled to a peak of 1 so that rho means the same for every weighting."""
    return np.exp(-(distance**2) / (2 * paths.mean(distance**2) + 1e-12))
