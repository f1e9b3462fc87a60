"""The surface that wraps the colony: its cells, and every gap too narrow for a ball to enter."""

import math

import numba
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
    for axis, size in enumerate(mask.shape):
        costs = _RADIUS_SQUARED * (np.arange(int(1 / spacing[axis]) + 1) * spacing[axis]) ** 2
        stride = math.prod(mask.shape[axis + 1 :])
        distance = _spread(distance.reshape(-1, size * stride), stride, costs.astype(np.uint16))
    return distance.reshape(mask.shape) <= _RADIUS_SQUARED


@numba.njit(cache=True, nogil=True)
def _spread(distance: Array, stride: int, costs: Array) -> Array:
    """The least of each distance and those n strides away in its row, which cost `costs[n]` more."""
    least = distance.copy()
    for row in range(len(distance)):
        for steps in range(1, len(costs)):
            shift, cost = steps * stride, costs[steps]
            for target, source in (
                (least[row, shift:], distance[row, :-shift]),
                (least[row, :-shift], distance[row, shift:]),
            ):
                for at in range(len(target)):
                    target[at] = min(target[at], np.uint16(source[at] + cost))
    return least
