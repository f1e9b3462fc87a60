"""Elastic shape statistics of curves: distance, geodesics, the mean and principal modes (Wang 2021, 5.2).

Shapes are square-root velocities on the unit sphere, so place, size, rotation and the spacing of the points
do not count. Closed curves are compared on that same sphere, and closed again when they are drawn.
Returned curves have length 1 and are centred on 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.shapes.alignment import align
from cytoloom.shapes.curves import resample, to_curve, to_velocity

_MOST_ROUNDS, _AT_REST = 8, 0.005


@dataclass(frozen=True)
class ShapeModes:
    """The principal modes of some shapes, the largest first. `scores` places each shape along each mode."""

    mean: Array
    modes: Array
    variances: Array
    scores: Array
    closed: bool

    def curve(self, mode: int = 0, deviations: float = 0) -> Array:
        """The shape so many standard deviations along a mode. With none, the mean."""
        return to_curve(
            _shoot(self.mean, deviations * np.sqrt(self.variances[mode]) * self.modes[mode]), self.closed
        )


def elastic_distance(first: Array, second: Array, *, closed: bool = True) -> float:
    """The length of the geodesic between two shapes, in radians (equation 5.2).

    >>> square = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
    >>> round(elastic_distance(square, 3 * square[::-1] + 5), 3)
    0.0
    """
    return float(np.linalg.norm(_heading(to_velocity(resample(first, closed)), second, closed)))


def geodesic(first: Array, second: Array, steps: int = 7, *, closed: bool = True) -> Array:
    """The shortest way from one shape to another, as `steps` curves that include both."""
    start = to_velocity(resample(first, closed))
    heading = _heading(start, second, closed)
    return np.stack([to_curve(_shoot(start, share * heading), closed) for share in np.linspace(0, 1, steps)])


def mean_shape(curves: Sequence[Array], *, closed: bool = True) -> Array:
    """The Karcher mean: the shape with the least squared elastic distance to all of them."""
    return principal_modes(curves, closed=closed).curve()


def principal_modes(curves: Sequence[Array], *, closed: bool = True) -> ShapeModes:
    """Principal components in the plane that touches the sphere at the Karcher mean."""
    mean = to_velocity(resample(curves[0], closed))
    step = np.zeros_like(mean)
    for _ in range(_MOST_ROUNDS):
        mean = _shoot(mean, step)
        headings = np.stack([_heading(mean, curve, closed) for curve in curves])
        step = headings.mean(axis=0)
        if np.linalg.norm(step) < _AT_REST:
            break
    left, spread, modes = np.linalg.svd((headings - step).reshape(len(curves), -1), full_matrices=False)
    variances = spread**2 / max(len(curves) - 1, 1)
    return ShapeModes(_shoot(mean, step), modes.reshape(-1, *mean.shape), variances, left * spread, closed)


def _heading(start: Array, curve: Array, closed: bool) -> Array:
    """The tangent at `start` that points to the curve's shape and is as long as the way there."""
    end, _ = align(curve, start, closed)
    cosine = np.clip(np.vdot(start, end), -1, 1)
    return (end - cosine * start) / np.sinc(np.arccos(cosine) / np.pi)


def _shoot(start: Array, heading: Array) -> Array:
    angle = np.linalg.norm(heading)
    return np.cos(angle) * start + np.sinc(angle / np.pi) * heading
