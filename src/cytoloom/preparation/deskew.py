"""Deskewing a stage scan (Wang 2021, 1.1), and turning it to the coverslip in the same resampling.

The deskewed frame has z along the detection objective. Functions here work on the z and sheared axes alone,
which they call z and x.
"""

import math

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.microscope import Skew

_ROWS_AT_ONCE = 32
_ROUNDING = 1e-6


def sheared_axis(skew: Skew) -> int:
    return "zyx".index(skew.axis)


def shift_per_plane(voxel: Voxel, skew: Skew) -> float:
    """In pixels, without its sign."""
    return voxel[0] * math.cos(math.radians(skew.angle)) / voxel[sheared_axis(skew)]


def deskewed_voxel(voxel: Voxel, skew: Skew | None, *, rotate: bool = False) -> Voxel:
    if skew is None:
        return voxel
    z = voxel[sheared_axis(skew)] if rotate else voxel[0] * math.sin(math.radians(skew.angle))
    return z, voxel[1], voxel[2]


def deskewed_shape(
    shape: tuple[int, ...], voxel: Voxel, skew: Skew, *, rotate: bool = False
) -> tuple[int, ...]:
    depth, width = _source(shape, voxel, skew, rotate)[0].shape
    return (depth, shape[1], width) if skew.axis == "x" else (depth, width, shape[2])


def coverslip_rotation(skew: Skew) -> Array:
    """The matrix that takes z, y, x in the deskewed frame to height, y, x over the coverslip."""
    angle = math.radians(skew.angle) * (skew.direction or 1)
    plane = np.ix_([0, sheared_axis(skew)], [0, sheared_axis(skew)])
    rotation = np.eye(3)
    rotation[plane] = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
    return rotation


def deskew(image: Array, voxel: Voxel, skew: Skew, *, rotate: bool = False) -> Array:
    """The float32 stack on the grid of `deskewed_voxel`. What the scan did not cover is exactly 0."""
    from scipy.sparse import csr_array

    plane, column = _source(image.shape, voxel, skew, rotate)
    raw = image.swapaxes(sheared_axis(skew), 2)
    depth, rows, width = raw.shape
    weights = csr_array(
        _weights(
            plane.ravel(), column.ravel(), (skew.direction or 1) * shift_per_plane(voxel, skew), depth, width
        ),
        shape=(plane.size, depth * width),
    )
    result = np.empty(deskewed_shape(image.shape, voxel, skew, rotate=rotate), np.float32)
    out = result.swapaxes(sheared_axis(skew), 2)
    for start in range(0, rows, _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        sections = raw[:, some].swapaxes(1, 2).astype(np.float32, order="C").reshape(depth * width, -1)
        out[:, some] = (weights @ sections).reshape(*plane.shape, -1).swapaxes(1, 2)
    return result


def _source(shape: tuple[int, ...], voxel: Voxel, skew: Skew, rotate: bool) -> tuple[Array, Array]:
    """For each z, x of the result, its plane and its column in the deskewed frame, with fractions."""
    axes = [0, sheared_axis(skew)]
    last_plane, last_column = (shape[axis] - 1 for axis in axes)
    travel = (skew.direction or 1) * shift_per_plane(voxel, skew) * last_plane
    corners = np.array([[0, 0, last_plane, last_plane], [0, last_column, travel, travel + last_column]])
    turn = coverslip_rotation(skew)[np.ix_(axes, axes)] if rotate else np.eye(2)
    before, after = (np.take(deskewed_voxel(voxel, skew, rotate=turned), axes) for turned in (False, rotate))
    forward = turn * before / after[:, None]
    low, high = (end(forward @ corners, axis=1) for end in (np.min, np.max))
    grid = np.indices(np.ceil(high - low - _ROUNDING).astype(int) + 1) + low[:, None, None]
    plane, column = np.tensordot(np.linalg.inv(forward), grid, 1)
    return plane, column


def _weights(
    plane: Array, column: Array, shift: float, depth: int, width: int
) -> tuple[Array, tuple[Array, Array]]:
    """Linear weights on the two nearest planes, each read where it lies straight above or below the point.

    Reading them along the stage's travel instead would smear cells by a whole step.
    """
    in_scan = column - shift * plane
    inside = (
        (np.minimum(plane, in_scan) > -_ROUNDING)
        & (plane < depth - 1 + _ROUNDING)
        & (in_scan < width - 1 + _ROUNDING)
    )
    points = np.flatnonzero(inside)
    planes, plane_weights = _neighbours(plane[points], depth)
    columns, column_weights = _neighbours(column[points] - shift * planes, width)
    weights = (column_weights * plane_weights).astype(np.float32)
    used = weights > _ROUNDING
    return weights[used], (np.broadcast_to(points, used.shape)[used], (planes * width + columns)[used])


def _neighbours(place: Array, size: int) -> tuple[Array, Array]:
    place = np.clip(place, 0, size - 1)
    below = place.astype(np.int64)
    return np.stack([below, np.minimum(below + 1, size - 1)]), np.stack([1 - (place - below), place - below])
