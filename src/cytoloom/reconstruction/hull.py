"""The surface that wraps the colony: its cells, and every gap too narrow for a ball to enter."""

import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.runs import Runs
from cytoloom.reconstruction.blocks import fill_blocks
from cytoloom.reconstruction.mesh import Mesh

_MOST_BLOCKS = 6_000_000
# The ball's radius spans at most this many blocks.
_REACH = 6
# The squared radius, in the whole units that distances are counted in.
_RADIUS_SQUARED = 10_000


def wrap(runs: Runs, voxel: Voxel, radius: float) -> Mesh:
    """The hull, as a morphological closing. Unlike a convex hull, it keeps separate colonies apart."""
    from scipy import ndimage

    if not len(runs.label):
        return Mesh()
    is_flat = runs.shape[0] == 1
    margin = np.array([1 if is_flat else _REACH + 2, _REACH + 2, _REACH + 2])
    blocks = fill_blocks(runs.span, voxel, radius / (_REACH - 1), _MOST_BLOCKS, margin)
    spacing = np.maximum(blocks.step * voxel / radius, 1 / _REACH)
    if is_flat:
        spacing[0] = 2
    level = min(blocks.fullness.max(), 1) / 2
    in_cell = blocks.fullness >= level
    free = ~_near(in_cell, spacing)
    pockets, _ = ndimage.label(free[1:2] if is_flat else free)
    outside = _near(free & (pockets == pockets[0, 0, 0]), spacing)
    if is_flat:
        outside[[0, -1]] = True
    return blocks.surface(np.where(outside | in_cell, blocks.fullness, np.float32(1)), level, 1)


def _near(mask: Array, spacing: Array) -> Array:
    """Within one radius of the mask, on a grid whose spacing is given in radii."""
    distance = np.where(mask, np.uint16(0), np.uint16(2 * _RADIUS_SQUARED))
    for axis in range(3):
        source = np.moveaxis(distance, axis, 0)
        distance = distance.copy()
        target = np.moveaxis(distance, axis, 0)
        for shift in range(1, int(1 / spacing[axis]) + 1):
            further = source + np.uint16(_RADIUS_SQUARED * (shift * spacing[axis]) ** 2)
            np.minimum(target[shift:], further[:-shift], out=target[shift:])
            np.minimum(target[:-shift], further[shift:], out=target[:-shift])
    return distance <= _RADIUS_SQUARED
