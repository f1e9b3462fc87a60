"""Which cells touch, and over what area."""

import numba
import numpy as np

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.relabel import consecutive


def contacts(labels: Array, voxel: Voxel) -> tuple[Array, Array]:
    """Touching pairs of labels (n, 2), the smaller first and 0 for the background, and their areas in um2.

    An area is the length of the pair's three projected areas, which is exact for a flat wall at any
    angle. Summing voxel faces instead would overstate a slanted wall by up to 73%.
    """
    compact, names = consecutive(labels)
    faces = _faces(compact, len(names))
    pair_axis, count = np.unique(faces, return_counts=True)
    keys, row = np.unique(pair_axis // 3, return_inverse=True)
    face_area = np.prod(voxel) / np.asarray(voxel)
    area = np.sqrt(np.bincount(row, (count * face_area[pair_axis % 3]) ** 2, minlength=len(keys)))
    return names[np.stack(np.divmod(keys, len(names)), axis=1)], area


@numba.njit(cache=True, nogil=True)
def _faces(labels: Array, rows: int) -> Array:
    """One code for each voxel face between two labels: the pair, then the axis."""
    depth, height, width = labels.shape
    codes = np.empty(0, np.int64)
    for fill in (False, True):
        found = 0
        for axis in range(3):
            dz, dy, dx = int(axis == 0), int(axis == 1), int(axis == 2)
            for z in range(depth - dz):
                for y in range(height - dy):
                    for x in range(width - dx):
                        a, b = labels[z, y, x], labels[z + dz, y + dy, x + dx]
                        if a != b:
                            if fill:
                                codes[found] = (min(a, b) * rows + max(a, b)) * 3 + axis
                            found += 1
        if not fill:
            codes = np.empty(found, np.int64)
    return codes
