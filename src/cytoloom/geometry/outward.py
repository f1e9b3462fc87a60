"""Which way each cell faces the background."""

import numpy as np

from cytoloom.frames import Array, Voxel


def outward(labels: Array, voxel: Voxel) -> Array:
    """Indexed by label, the area vector of its wall with the background: signed projected areas, in um2."""
    outside, rows = labels == 0, int(labels.max(initial=0)) + 1
    vector = np.zeros((rows, 3))
    for axis in range(3):
        low, high = ((slice(None),) * axis + (part,) for part in (slice(-1), slice(1, None)))
        border = outside[low] != outside[high]
        facing_up, facing_down = (np.bincount(labels[side][border], minlength=rows) for side in (low, high))
        vector[:, axis] = (facing_up - facing_down) * np.prod(voxel) / voxel[axis]
    return vector
