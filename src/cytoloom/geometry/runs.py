"""A label image as runs of equal voxels along x: ten times smaller, and free of its background."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.relabel import consecutive


@dataclass(frozen=True)
class Runs:
    """`label` lists the cells in order. Each run has its cell's `row` in that list, and a `span`.

    A span is z, y, the first x and one past the last x.
    """

    label: Array
    row: Array
    span: Array
    shape: tuple[int, ...]

    def total(self, values: Array) -> Array:
        """For each cell, the sum of one value a run."""
        return np.bincount(self.row, values, minlength=len(self.label))

    @property
    def count(self) -> Array:
        """Voxels in each cell."""
        return self.total(self.span[:, 3] - self.span[:, 2])


def encode(labels: Array) -> Runs:
    """The runs of a z, y, x label image, in the image's order."""
    labels = np.ascontiguousarray(labels.view(np.uint8) if labels.dtype == bool else labels)
    span, value = _encode(labels)
    row, names = consecutive(value)
    return Runs(names[1:], row - 1, span, labels.shape)


@numba.njit(cache=True, nogil=True)
def _encode(labels: Array) -> tuple[Array, Array]:
    depth, height, width = labels.shape
    starts = np.zeros((depth, height), np.int64)
    total = 0
    for z in range(depth):
        for y in range(height):
            line = labels[z, y]
            found = 1 if line[0] != 0 else 0
            for x in range(width - 1):
                found += (line[x + 1] != line[x]) & (line[x + 1] != 0)
            starts[z, y] = found
            total += found
    span = np.empty((total, 4), np.int32)
    value = np.empty(total, np.int64)
    run = 0
    for z in range(depth):
        for y in range(height):
            line = labels[z, y]
            x = 0
            for _ in range(starts[z, y]):
                while line[x] == 0:
                    x += 1
                first = x
                while x < width and line[x] == line[first]:
                    x += 1
                span[run, 0], span[run, 1], span[run, 2], span[run, 3] = z, y, first, x
                value[run] = line[first]
                run += 1
    return span, value
