"""The straight capsule that has a cell's moments."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array

# Variances along and across a capsule of radius 1 whose cylinder has these half-lengths.
_HALF = np.r_[0, np.geomspace(0.01, 1000, 200)]
_CAPS = 2 / (2 + 3 * _HALF)
_ALONG = (1 - _CAPS) * _HALF**2 / 3 + _CAPS * (_HALF**2 + 0.75 * _HALF + 0.2)
_ACROSS = (1 - _CAPS) / 4 + _CAPS / 5


@dataclass(frozen=True)
class Capsules:
    """A row a cell: its unit axis, and its length from pole to pole and width in micrometres."""

    axis: Array
    length: Array
    width: Array


def capsules(covariance: Array) -> Capsules:
    """Fit covariances (n, 3, 3). A curved rod comes out shorter and wider than it is."""
    variance, vectors = np.linalg.eigh(covariance)
    across = np.sqrt(variance[:, 0] * variance[:, 1])
    half = np.interp(variance[:, 2] / across, _ALONG / _ACROSS, _HALF)
    radius = np.sqrt(across / np.interp(half, _HALF, _ACROSS))
    return Capsules(vectors[:, :, 2], 2 * radius * (half + 1), 2 * radius)
