"""Points along the axes of the cells in a clump (Wang 2021, 3.4.4)."""

import numba
import numpy as np
from scipy.spatial import KDTree

from cytoloom.frames import Array, Voxel

# No bacterium is this deep, in um. The limit keeps the time linear on a mask of something else.
_DEEPEST = 4.0
_AROUND = np.delete(np.indices((3, 3, 3)).reshape(3, -1).T - 1, 13, axis=0)


def depth_map(mask: Array, voxel: Voxel) -> Array:
    """Each voxel's distance to the background, in micrometres. The array's edge is no background."""
    squared = mask.astype(np.float32) * np.float32(_DEEPEST**2)
    for axis, size in enumerate(voxel):
        _spread(squared.reshape(int(np.prod(mask.shape[:axis])), mask.shape[axis], -1), size)
    return np.sqrt(squared, out=squared)


def ridge(depth: Array, voxel: Voxel, least: float) -> Array:
    """Indices (n, 3) of inscribed spheres at least `least` deep: nowhere near is much deeper."""
    padded = np.pad(depth, 1, mode="edge")
    flat, place = padded.ravel(), np.flatnonzero(np.pad(depth >= least, 1))
    offsets, rises = (
        _AROUND @ padded.strides // padded.itemsize,
        0.55 * np.linalg.norm(_AROUND * voxel, axis=1),
    )
    # The nearest neighbours come first, as they rule most voxels out.
    for step in np.argsort(rises):
        place = place[flat[place + offsets[step]] - flat[place] < rises[step]]
    return np.transpose(np.unravel_index(place, padded.shape)) - 1


def nearest_node(nodes: Array, points: Array) -> Array:
    """The row of each point's nearest node. For a small clump, comparing them all beats a tree."""
    if len(nodes) * len(points) > 1 << 19:
        return KDTree(nodes).query(points)[1]
    return ((nodes**2).sum(axis=1) - points @ (2 * nodes.T)).argmin(axis=1)


def thin_out(points: Array, values: Array, spacing: float) -> Array:
    """The rows of the point with the greatest value in each cube of a grid."""
    order = np.argsort(-values, kind="stable")
    cube = (points[order] / spacing).astype(np.int64)
    return order[np.unique(cube @ [1 << 40, 1 << 20, 1], return_index=True)[1]]


@numba.njit(cache=True, nogil=True)
def _spread(squared: Array, size: float) -> None:
    """One pass of the separable distance transform, in place along the middle axis."""
    length = squared.shape[1]
    line = np.empty(length, np.float32)
    for i in range(squared.shape[0]):
        for k in range(squared.shape[2]):
            for j in range(length):
                line[j] = squared[i, j, k]
            for j in range(length):
                best, step = line[j], 1
                while step < length and (step * size) ** 2 < best:
                    best = min(
                        best,
                        min(line[max(j - step, 0)], line[min(j + step, length - 1)]) + (step * size) ** 2,
                    )
                    step += 1
                squared[i, j, k] = best
