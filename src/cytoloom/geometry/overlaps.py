"""How the cells of two label images overlap."""

import numpy as np

from cytoloom.frames import Array


def overlaps(first: Array, second: Array) -> tuple[Array, Array]:
    """Pairs (label in `first`, label in `second`) that share voxels, and how many. (0, 0) is left out."""
    used = (first > 0) | (second > 0)
    base = int(second.max(initial=0)) + 1
    keys, count = np.unique(first[used].astype(np.int64) * base + second[used], return_counts=True)
    return np.stack(np.divmod(keys, base), axis=1), count
