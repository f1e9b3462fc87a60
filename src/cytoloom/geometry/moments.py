"""Each cell's size, centre, spread and bounding box, in one pass over the image."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.runs import Runs, encode


@dataclass(frozen=True)
class Moments:
    """A row a cell, in label order. `start` and `stop` are voxel indices; the rest is in micrometres."""

    label: Array
    volume: Array
    centre: Array
    covariance: Array
    start: Array
    stop: Array

    def box(self, row: int, margin: int = 0) -> tuple[slice, ...]:
        """The slices that hold one cell."""
        limits = zip(self.start[row], self.stop[row], strict=True)
        return tuple(slice(max(start - margin, 0), stop + margin) for start, stop in limits)

    def at_edge(self, shape: tuple[int, ...]) -> Array:
        """Whether each cell touches the edge of a field. The two faces of a single plane are no edge."""
        return ((self.start == 0) | (self.stop == shape))[:, np.array(shape) > 1].any(axis=1)


def moments(labels: Array, voxel: Voxel) -> Moments:
    """Measure every cell of a z, y, x label image. Voxels count as boxes, so no covariance is singular."""
    return moments_of_runs(encode(labels), voxel)


def moments_of_runs(runs: Runs, voxel: Voxel) -> Moments:
    rows = len(runs.label)
    count, first, second = np.zeros(rows), np.zeros((rows, 3)), np.zeros((rows, 3, 3))
    start, stop = np.full((rows, 3), np.iinfo(np.int64).max), np.zeros((rows, 3), np.int64)
    _accumulate(runs.row, runs.span, count, first, second, start, stop)
    size = np.asarray(voxel, float)
    centre = first / count[:, None]
    spread = second / count[:, None, None] - centre[:, :, None] * centre[:, None, :] + np.eye(3) / 12
    return Moments(runs.label, count * size.prod(), centre * size, spread * np.outer(size, size), start, stop)


@numba.njit(cache=True, nogil=True)
def _accumulate(
    rows: Array, span: Array, count: Array, first: Array, second: Array, start: Array, stop: Array
) -> None:
    for run in range(len(rows)):
        row, voxels = rows[run], float(span[run, 3] - span[run, 2])
        middle = (float(span[run, 0]), float(span[run, 1]), (span[run, 2] + span[run, 3] - 1) / 2)
        count[row] += voxels
        second[row, 2, 2] += voxels * (voxels * voxels - 1) / 12
        for i in range(3):
            first[row, i] += voxels * middle[i]
            start[row, i] = min(start[row, i], span[run, i])
            stop[row, i] = max(stop[row, i], span[run, i] + 1)
            for j in range(3):
                second[row, i, j] += voxels * middle[i] * middle[j]
        stop[row, 2] = max(stop[row, 2], span[run, 3])
