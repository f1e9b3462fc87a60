"""Coarse grids that hold how full of cell each block of voxels is, and their surfaces."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.reconstruction.mesh import Mesh


@dataclass(frozen=True)
class Blocks:
    """Block (0, 0, 0) starts at voxel `corner`, and each is `step` voxels long."""

    fullness: Array
    corner: Array
    step: Array
    voxel: Voxel

    def surface(self, field: Array, level: float, label: int) -> Mesh:
        """The closed surface at one level of a field on this grid, whose border must lie below that level."""
        from skimage.measure import marching_cubes

        # Just off the level, no vertex falls on a grid point, where faces would collapse.
        level *= 0.9973
        vertices, faces, _, _ = marching_cubes(
            field, level, gradient_direction="ascent", mask=_crossed(field > np.float64(level))
        )
        vertices = (self.corner + (vertices + 0.5) * self.step - 0.5) * self.voxel
        return Mesh(vertices.astype(np.float32), faces, np.full(len(vertices), label, np.uint32))


def _crossed(inside: Array) -> Array:
    """Marks each cube that the surface passes through at its far corner, so that the rest are skipped."""
    some, every = inside.copy(), inside.copy()
    for axis in range(3):
        for corners, merge in ((some, np.logical_or), (every, np.logical_and)):
            along = corners.swapaxes(0, axis)
            along[1:] = merge(along[1:], along[:-1])
    return some & ~every


def fill_blocks(span: Array, voxel: Voxel, size: float, most: int, margin: Array | int) -> Blocks:
    """Sort runs into blocks about `size` um wide, or wider to have about `most`, with an empty margin."""
    low = np.array([span[:, axis].min() for axis in range(3)])
    extent = np.array([span[:, 0].max() + 1, span[:, 1].max() + 1, span[:, 3].max()]) - low
    while True:
        step = np.clip(np.round(size / np.asarray(voxel)).astype(int), 1, extent)
        shape = -(-extent // step)
        if shape.prod() <= most:
            break
        size *= 1.2
    corner = low - margin * step
    fullness = np.zeros(shape + 2 * margin, np.float32)
    _fill(span, corner, step, fullness)
    fullness /= step.prod()
    return Blocks(fullness, corner, step, voxel)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fill(span: Array, corner: Array, step: Array, total: Array) -> None:
    for run in range(len(span)):
        z, y = (span[run, 0] - corner[0]) // step[0], (span[run, 1] - corner[1]) // step[1]
        start, stop = span[run, 2] - corner[2], span[run, 3] - corner[2]
        block = start // step[2]
        while start < stop:
            end = min((block + 1) * step[2], stop)
            total[z, y, block] += end - start
            start, block = end, block + 1
