"""The geometry of a straight spherocylinder, and of its outline in a single plane."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array

# Half the cylinder's length, in radii. The tables below are those of a capsule of radius 1.
_HALF = np.append(0, np.geomspace(1e-3, 1e4, 4000))
_SIZE = {3: np.pi * (2 * _HALF + 4 / 3), 2: 4 * _HALF + np.pi}
_VARIANCE = {
    3: np.pi * np.polyval([2 / 3, 4 / 3, 1, 4 / 15], _HALF) / _SIZE[3],
    2: np.polyval([4 / 3, np.pi, 8 / 3, np.pi / 4], _HALF) / _SIZE[2],
}
_ACROSS = np.pi * (_HALF / 2 + 4 / 15) / _SIZE[3]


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
    half = np.interp(variance[:, 2] / across, _VARIANCE[3] / _ACROSS, _HALF)
    radius = np.sqrt(across / np.interp(half, _HALF, _ACROSS))
    return Capsules(vectors[:, :, 2], 2 * radius * (half + 1), 2 * radius)


def capsule_length(size: Array, variance: Array, dimensions: int) -> Array:
    """Pole to pole, for the capsule with this volume (area in a plane) and variance along its axis.

    Every voxel counts towards both, so the length is far finer than the voxel.
    """
    table = _VARIANCE[dimensions] / _SIZE[dimensions] ** (2 / dimensions)
    half = np.interp(variance / size ** (2 / dimensions), table, _HALF)
    return 2 * (half + 1) * (size / np.interp(half, _HALF, _SIZE[dimensions])) ** (1 / dimensions)


def capsule_radius(size: Array, length: Array, dimensions: int) -> Array:
    """The radius of the capsule with this volume (area in a plane) and length; at most half the length."""
    table = 2 * (_HALF + 1) / _SIZE[dimensions] ** (1 / dimensions)
    return length / (2 * (np.interp(length / size ** (1 / dimensions), table, _HALF) + 1))


def tube_area(radius: Array, cylinder: Array) -> Array:
    """The area of tubes with round caps, from their radii (n, nodes) and the lengths of their cylinders."""
    slant = np.hypot(cylinder[:, None] / (radius.shape[1] - 1), np.diff(radius))
    side = ((radius[:, 1:] + radius[:, :-1]) * slant).sum(axis=1)
    return np.pi * (side + 2 * radius[:, 0] ** 2 + 2 * radius[:, -1] ** 2)
