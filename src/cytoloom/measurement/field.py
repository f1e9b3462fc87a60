"""Where the microscope looked, and which cells its edge cuts."""

from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments
from cytoloom.geometry.runs import Runs
from cytoloom.measurement.intensity import totals
from cytoloom.preparation.padding import imaged


def imaged_voxels(image: Array, labels: Array) -> Array | None:
    """Where a prepared image is not padding, or None if it has no padding."""
    if image[np.ix_([0, -1], [0, -1], [0, -1])].all():
        return None
    mask = imaged(image)
    some = np.s_[:, ::3, ::3]
    between_cells = image[some][mask[some] & (labels[some] == 0)]
    # In an image with no noise, the background is as empty as padding, and it cuts no cell.
    return mask if np.count_nonzero(between_cells) > 0.2 * len(between_cells) else None


@dataclass(frozen=True)
class Field:
    """A stack's grid. `imaged` is False in padding and in the wedges that deskewing leaves."""

    shape: tuple[int, ...]
    voxel: Voxel
    imaged: Array | None = None

    @property
    def is_flat(self) -> bool:
        return self.shape[0] == 1

    def holds(self, points: Array) -> Array:
        """Whether each point (n, 3), in micrometres, was imaged."""
        index = np.rint(points / self.voxel).astype(int)
        inside = ((index >= 0) & (index < self.shape)).all(axis=1)
        if self.imaged is not None:
            inside[inside] = self.imaged[tuple(index[inside].T)]
        return inside

    def cuts(self, runs: Runs, cells: Moments) -> Array:
        """Whether each cell touches the edge. The two faces of a single plane are no edge."""
        touches = (cells.start == 0) | (cells.stop == self.shape)
        at_edge = touches[:, self.is_flat :].any(axis=1)
        if self.imaged is None or self.imaged.all():
            return at_edge
        inner = self.imaged.copy()
        for axis in range(3):
            source, target = np.moveaxis(self.imaged, axis, 0), np.moveaxis(inner, axis, 0)
            target[1:] &= source[:-1]
            target[:-1] &= source[1:]
        return at_edge | (totals(runs, inner.view(np.uint8)) < runs.count)
