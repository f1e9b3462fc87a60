"""Objects that are not cells: specks, and patches of noise (Wang 2021, 3.3)."""

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.moments import Moments


def specks(cells: Moments, shape: tuple[int, ...], min_volume: float) -> Array:
    """Objects too small to be cells. At the field's edge, a small object may be the tip of a large one."""
    return (cells.volume < min_volume) & ~cells.at_edge(shape)


def noise(labels: Array, cells: Moments, image: Array, rows: Array, max_variation: float) -> Array:
    """Which `rows` vary in intensity as the background does. `image` has its background subtracted.

    A whole cell in a dim image varies as much, so an object of a cell's size goes only if it has no signal.
    """
    noisy = np.zeros(len(cells.label), bool)
    small = cells.volume < np.median(cells.volume) / 4
    for row in rows:
        values = image[cells.box(row)][labels[cells.box(row)] == cells.label[row]].astype(float)
        mean, spread = values.mean(), values.std()
        noisy[row] = spread > max_variation * mean and (
            small[row] or mean < 3 * spread / np.sqrt(len(values))
        )
    return noisy


def least_volume(radius: float, shape: tuple[int, ...], voxel: Voxel) -> float:
    """A tenth of a sphere of the usual width, which spares a coccus half as wide. A slice holds a disc."""
    thickness = voxel[shape.index(1)] if 1 in shape else 4 / 3 * radius
    return float(np.pi * radius**2 * thickness / 10)
