"""The geometry of a straight spherocylinder, and of its outline in a single plane."""

from dataclasses import replace

import numpy as np

from cytoloom.frames import Array
from cytoloom.reconstruction.models import NODES, Models

# Half the cylinder's length, in radii. The tables below are those of a capsule of radius 1.
_HALF = np.append(0, np.geomspace(1e-3, 1e4, 4000))
_SIZE = {3: np.pi * (2 * _HALF + 4 / 3), 2: 4 * _HALF + np.pi}
_VARIANCE = {
    3: np.pi * np.polyval([2 / 3, 4 / 3, 1, 4 / 15], _HALF) / _SIZE[3],
    2: np.polyval([4 / 3, np.pi, 8 / 3, np.pi / 4], _HALF) / _SIZE[2],
}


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


def resized(models: Models, rows: Array, outward: Array, poles: Array) -> Models:
    """The surfaces of `rows` moved `outward`, and their poles further by `poles`."""
    width, length, axis, radius = (
        part.copy() for part in (models.width, models.length, models.axis, models.radius)
    )
    width[rows] = np.clip(width[rows] + 2 * outward, 0.6 * width[rows], 1.5 * width[rows])
    length[rows] = np.maximum(length[rows] + width[rows] - models.width[rows] + 2 * poles, width[rows])
    cylinder, before = length - width, models.length - models.width
    middle = axis[rows][:, [NODES // 2]]
    stretch = np.divide(cylinder, before, out=np.ones_like(before), where=before > 1e-6)
    axis[rows] = middle + (axis[rows] - middle) * stretch[rows, None, None]
    radius *= (width / models.width)[:, None]
    volume = (
        models.volume
        * width**2
        * (length - width / 3)
        / (models.width**2 * (models.length - models.width / 3))
    )
    area = models.area * width * length / (models.width * models.length)
    return replace(models, axis=axis, radius=radius, length=length, width=width, volume=volume, area=area)
