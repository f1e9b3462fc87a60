"""Curves as square-root velocities (Wang 2021, equation 5.1).

A curve is an array of points in any number of dimensions. A closed one does not repeat its first point.
"""

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel

SEGMENTS = 100


def contour(mask: Array, voxel: Voxel) -> Array:
    """The longest outline of a z, y, x mask seen along z, as a closed curve of y, x points in micrometres."""
    from skimage.measure import find_contours

    outlines = find_contours(np.pad(mask.any(axis=0), 1).astype(float), 0.5)
    if not outlines:
        raise InputError("The mask is empty, so it has no contour.")
    return (max(outlines, key=len)[:-1] - 1) * voxel[1:]


def resample(curve: Array, closed: bool) -> Array:
    """The ends of SEGMENTS equal steps. A closed plane curve is also made to run one way round."""
    if closed and curve.shape[1] == 2 and enclosed_area(curve) < 0:
        curve = curve[::-1]
    points = np.r_[curve, curve[:1]] if closed else curve
    arc = np.cumulative_sum(np.linalg.norm(np.diff(points, axis=0), axis=1), include_initial=True)
    if not arc[-1] > 0:
        raise InputError("A curve needs at least two different points.")
    return points_at(points, arc, np.linspace(0, arc[-1], SEGMENTS + 1))


def points_at(points: Array, places: Array, wanted: Array) -> Array:
    return np.stack([np.interp(wanted, places, coordinate) for coordinate in points.T], axis=1)


def enclosed_area(curve: Array) -> float:
    """The area inside a closed plane curve; negative if it runs the other way round."""
    following = np.roll(curve, -1, axis=0)
    return float((curve[:, 0] * following[:, 1] - curve[:, 1] * following[:, 0]).sum() / 2)


def to_velocity(points: Array) -> Array:
    """The square-root velocity of each step, scaled to norm 1: a shape without place or size."""
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    return steps / np.sqrt(np.maximum(lengths, 1e-30) * lengths.sum())


def to_curve(velocity: Array, closed: bool) -> Array:
    """The curve of length 1 with this shape, centred on 0. A closed one has any gap spread along it."""
    lengths = (velocity**2).sum(axis=1, keepdims=True)
    steps = velocity * np.sqrt(lengths)
    if closed:
        steps -= steps.sum(axis=0) * lengths / lengths.sum()
    points = np.cumulative_sum(steps, axis=0, include_initial=True) / np.linalg.norm(steps, axis=1).sum()
    points -= centre(points)
    return points[:-1] if closed else points


def centre(points: Array) -> Array:
    """The centre of the line through the points, however unevenly they are spaced."""
    return np.average(
        (points[1:] + points[:-1]) / 2, axis=0, weights=np.linalg.norm(np.diff(points, axis=0), axis=1)
    )
