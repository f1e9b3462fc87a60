"""The cells of two frames with their links, seen from one of them, for gap closing and repair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array
from cytoloom.geometry.moments import Moments
from cytoloom.tracking.flow import Flow

_HOSTS = 6
# In standard deviations of the host's voxels. Its surface lies at about 2.
_INSIDE = 2.5


@dataclass(frozen=True)
class Passage:
    """`rows` (n, 2) links rows of `source` to rows of `target`. It may run backwards in time."""

    source: Moments
    target: Moments
    rows: Array

    def reversed(self) -> Passage:
        return Passage(self.target, self.source, self.rows[:, ::-1])

    @cached_property
    def unlinked(self) -> Array:
        """Rows of `source`."""
        return np.setdiff1d(np.arange(len(self.source.label)), self.rows[:, 0])

    @cached_property
    def flow(self) -> Flow:
        _, centres = self._families
        return Flow(*centres)

    @cached_property
    def growth(self) -> float:
        """The usual ratio of a cell's volume in `target` to that in `source`."""
        volumes, _ = self._families
        return float(np.median(volumes[1] / volumes[0]))

    def crowds(self, tolerance: float) -> dict[int, Array]:
        """Rows of `target` that several cells of `source` fill together, with the rows of those cells.

        A cell belongs to the one that it is linked to or, failing that, that the flow takes it into.
        """
        source, target = self.rows.T
        owner = np.full(len(self.source.label), -1)
        owner[source] = np.where(np.bincount(source)[source] == 1, target, -1)
        owner[self.unlinked] = hosts(
            self.flow(self.source.centre[self.unlinked]), self.target.centre, self.target.covariance
        )
        crowds = {}
        for row in np.flatnonzero(np.bincount(owner + 1)[1:] > 1).tolist():
            crowd = np.flatnonzero(owner == row)
            shares = self.source.volume[crowd] * self.growth / self.target.volume[row]
            misfit = abs(np.log(shares.sum()))
            if misfit < np.log(tolerance) and misfit < abs(np.log(shares.max())):
                crowds[row] = crowd
        return crowds

    @cached_property
    def _families(self) -> tuple[list[Array], list[Array]]:
        """The volumes and centres, on each side, of each cell or set of sisters and what it is linked to."""
        side = int(len(np.unique(self.rows[:, 1])) < len(self.rows))
        family = np.unique(self.rows[:, side], return_inverse=True)[1]
        volumes, centres = [], []
        for cells, rows in zip((self.source, self.target), self.rows.T, strict=True):
            weight = cells.volume[rows] / np.bincount(rows)[rows]
            volumes.append(np.bincount(family, weight))
            centres.append(
                np.stack([np.bincount(family, weight * x) for x in cells.centre[rows].T], 1)
                / volumes[-1][:, None]
            )
        return volumes, centres


def passage(source: Moments, target: Moments, pairs: Array) -> Passage:
    """From links between labels."""
    rows = np.c_[np.searchsorted(source.label, pairs[:, 0]), np.searchsorted(target.label, pairs[:, 1])]
    return Passage(source, target, rows)


def hosts(points: Array, centre: Array, covariance: Array) -> Array:
    """The row of the cell that each point lies deepest in, or -1. A point may be off by half a width."""
    near = KDTree(centre).query(points, list(range(1, min(_HOSTS, len(centre)) + 1)))[1]
    blur = np.linalg.eigvalsh(covariance[near])[..., :1, None] * np.eye(3)
    offset = points[:, None] - centre[near]
    depth = (offset * np.linalg.solve(covariance[near] + blur, offset[..., None])[..., 0]).sum(axis=2)
    deepest = depth.argmin(axis=1)
    row = np.arange(len(points))
    return np.where(depth[row, deepest] < _INSIDE**2, near[row, deepest], -1)
