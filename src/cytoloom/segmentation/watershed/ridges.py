"""How high the relief stands on the border between each two regions."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cytoloom.frames import Array

_SLAB_VOXELS = 1 << 22


@dataclass(frozen=True)
class Ridges:
    """A row for each pair of touching regions: its lowest pass, its mean height and its voxel faces."""

    pairs: Array
    lowest: Array
    mean: Array
    faces: Array

    def regrouped(self, group: Array) -> Ridges:
        """The borders that are left once each region has joined its `group`."""
        pairs = np.sort(group[self.pairs], axis=1).astype(np.int64)
        kept = pairs[:, 0] != pairs[:, 1]
        keys = pairs[kept] @ [len(group), 1]
        return _ridges(len(group), keys, self.lowest[kept], (self.mean * self.faces)[kept], self.faces[kept])


def ridges(regions: Array, height: Array) -> Ridges:
    """Survey the borders of regions numbered from 0, a slab at a time to bound the memory."""
    count = int(regions.max()) + 1
    planes = max(_SLAB_VOXELS // regions[0].size, 1)
    parts = []
    for start in range(0, len(regions), planes):
        for axis in range(3):
            slab = slice(start, start + planes + (axis == 0))
            region, level = regions[slab].swapaxes(0, axis), height[slab].swapaxes(0, axis)
            border = (region[1:] != region[:-1]).swapaxes(0, axis)
            a, b, p, q = (
                side.swapaxes(0, axis)[border] for side in (region[1:], region[:-1], level[1:], level[:-1])
            )
            top = np.maximum(p, q)
            parts.append(_pool(np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b), top, top))
    return _ridges(count, *map(np.concatenate, zip(*parts, strict=True)))


def joined(pairs: Array, count: int) -> Array:
    """The group of each of `count` regions once `pairs` are joined. Region 0 stays in group 0."""
    return connected_components(
        coo_array((np.ones(len(pairs), bool), pairs.T), (count, count)), directed=False
    )[1]


def _ridges(count: int, *columns: Array) -> Ridges:
    keys, lowest, total, faces = _pool(*columns)
    return Ridges(np.stack(np.divmod(keys, count), axis=1), lowest, total / faces, faces)


def _pool(keys: Array, lowest: Array, total: Array, faces: Array | None = None) -> tuple[Array, ...]:
    keys, row = np.unique(keys, return_inverse=True)
    least = np.full(len(keys), np.inf, np.float32)
    np.minimum.at(least, row, lowest)
    return keys, least, np.bincount(row, total), np.bincount(row, faces)
