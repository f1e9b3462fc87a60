"""Each cell's size, centre, spread and bounding box, in one pass over the image."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.relabel import consecutive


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


def moments(labels: Array, voxel: Voxel) -> Moments:
    """Measure every cell of a z, y, x label image. Voxels count as boxes, so no covariance is singular."""
    compact, names = consecutive(labels)
    count, first, second, start, stop = (total[1:] for total in _accumulate(compact, len(names)))
    size = np.asarray(voxel, float)
    centre = first / count[:, None]
    spread = second / count[:, None, None] - centre[:, :, None] * centre[:, None, :] + np.eye(3) / 12
    return Moments(names[1:], count * size.prod(), centre * size, spread * np.outer(size, size), start, stop)


@numba.njit(cache=True, nogil=True)
def _accumulate(labels: Array, rows: int) -> tuple[Array, Array, Array, Array, Array]:
    count = np.zeros(rows)
    first = np.zeros((rows, 3))
    second = np.zeros((rows, 3, 3))
    start = np.full((rows, 3), np.iinfo(np.int64).max)
    stop = np.zeros((rows, 3), np.int64)
    for z in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            for x in range(labels.shape[2]):
                row = labels[z, y, x]
                if row == 0:
                    continue
                point = (z, y, x)
                count[row] += 1
                for i in range(3):
                    first[row, i] += point[i]
                    start[row, i] = min(start[row, i], point[i])
                    stop[row, i] = max(stop[row, i], point[i] + 1)
                    for j in range(3):
                        second[row, i, j] += point[i] * point[j]
    return count, first, second, start, stop
