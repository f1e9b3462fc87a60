"""Find the surface that a biofilm grows on, whichever way the stack is turned.

It is the plane that many cell ends rest on and almost none lies beneath.
"""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.reconstruction.models import Models

# An end rests on a plane if it is within about this many radii of it.
_TOLERANCE = 0.35
_MOST_CELLS = 1000
_UP_AND_DOWN = np.array([[1.0, 0, 0], [-1.0, 0, 0]])


@dataclass(frozen=True)
class Plane:
    """The points p with `normal` . p == `offset`. The unit normal points into the biofilm."""

    normal: Array
    offset: float

    def height(self, points: Array) -> Array:
        return points @ self.normal - self.offset


@dataclass(frozen=True)
class _Ends:
    """The centres and radii of the cells' caps. Only those that `vote` can support a plane."""

    point: Array
    radius: Array
    vote: Array

    def gaps(self, normals: Array, offsets: Array) -> Array:
        """How far each end floats above each plane (planes, ends), in tolerances."""
        return (normals @ self.point.T - self.radius - offsets[:, None]) / self.tolerance

    @property
    def tolerance(self) -> float:
        return _TOLERANCE * float(self.radius.mean())

    def support(self, normals: Array, offsets: Array) -> Array:
        gaps = self.gaps(normals, offsets)
        return _bell(gaps) @ self.vote - 2 * (gaps < -3).sum(axis=1)


def find_substrate(
    models: Models, at_edge: Array, normal: tuple[float, ...] | None = None, offset: float | None = None
) -> tuple[Plane, bool]:
    """The substrate of at least one cell, and whether a layer of cells shows it. Given parts are kept."""
    rows = np.flatnonzero(~models.is_speck)
    rows = rows[:: -(-len(rows) // _MOST_CELLS)]
    point, radius = models.axis[rows][:, [0, -1]].reshape(-1, 3), np.repeat(models.width[rows] / 2, 2)
    # The field's edge cuts cells off flat, and would pass for a substrate.
    ends = _Ends(point, radius, np.repeat(~at_edge[rows], 2).astype(float))
    is_given = normal is not None or offset is not None

    if not is_given:
        normals, offsets = map(np.concatenate, zip(_levels(ends, _UP_AND_DOWN), *_facets(ends), strict=True))
        normals, offsets = _settle(ends, normals, offsets, may_turn=True)
        # A few ends line up by chance, so a steep plane needs more of them. Ties go to the upright stack.
        support = ends.support(normals, offsets) - 3 * (np.abs(normals[:, 0]) < 0.97)
        best = np.argmax(support + 0.25 * normals[:, 0])
        if support[best] >= 0.5 * len(rows) ** (2 / 3):
            return Plane(normals[best], float(offsets[best])), True

    ends = _Ends(point, radius, np.ones(len(point)))
    normals, offsets = _levels(ends, _UP_AND_DOWN if normal is None else unit(np.array([normal], float)))
    if offset is not None:
        return Plane(normals[0], offset), True
    normals, offsets = _settle(ends, normals, offsets, may_turn=False)
    best = np.argmax(ends.support(normals, offsets) + 0.25 * normals[:, 0])
    return Plane(normals[best], float(offsets[best])), is_given


def _bell(gaps: Array) -> Array:
    near = np.maximum(1 - gaps * gaps / 6, 0)
    return near * near * near


def _levels(ends: _Ends, normals: Array) -> tuple[Array, Array]:
    """Planes with these normals, through the lowest ends and through some a little higher."""
    offsets = np.quantile(normals @ ends.point.T - ends.radius, [0, 0.01, 0.04, 0.1], axis=1)
    return np.tile(normals, (len(offsets), 1)), offsets.ravel()


def _facets(ends: _Ends) -> list[tuple[Array, Array]]:
    """The largest faces of the ends' convex hull, peeled a few times to get past debris beneath the glass."""
    from scipy.spatial import ConvexHull

    planes: list[tuple[Array, Array]] = []
    points = ends.point
    while len(planes) < 4 and len(points) >= 4:
        hull = ConvexHull(points, qhull_options="QJ")
        a, b, c = points[hull.simplices.T]
        largest = hull.equations[np.argsort(-np.linalg.norm(np.cross(b - a, c - a), axis=1))[:12]]
        planes.append((-largest[:, :3], largest[:, 3] - ends.radius.mean()))
        points = np.delete(points, hull.vertices, axis=0)
    return planes


def _settle(ends: _Ends, normals: Array, offsets: Array, may_turn: bool) -> tuple[Array, Array]:
    """Move each plane onto the ends near it, by weighted least squares with a narrowing weight."""
    centre = ends.point.mean(axis=0)
    design = np.c_[ends.point - centre, np.ones(len(ends.point))]
    products = (design[:, :, None] * design[:, None]).reshape(-1, 16)
    for spread in (2.5, 2, 1.5, 1, 1, 0.7, 0.7):
        gaps = ends.gaps(normals, offsets)
        weights = _bell(gaps / spread) * ends.vote
        stiffness = np.tile(np.eye(4) * ends.tolerance**2, (len(normals), 1, 1))
        stiffness[:, :3, :3] += 1e9 * (normals[:, :, None] * normals[:, None] if may_turn else np.eye(3))
        pull = (weights * gaps * ends.tolerance) @ design
        change = np.linalg.solve((weights @ products).reshape(-1, 4, 4) + stiffness, pull[..., None])[..., 0]
        level = offsets - normals @ centre + change[:, 3]
        normals = unit(normals - change[:, :3])
        offsets = level + normals @ centre
    return normals, offsets
