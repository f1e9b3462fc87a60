"""Consecutive labels, so that per-cell arrays stay small whatever numbers a file uses."""

import numpy as np

from cytoloom.frames import Array

# Above this, a lookup table could be larger than the image itself.
_LARGEST_LOOKUP = 1 << 24


def consecutive(labels: Array) -> tuple[Array, Array]:
    """Renumber cells 1..n in order. Returns the int32 image, and `names` with `names[new] == old`."""
    largest = int(labels.max(initial=0))
    if largest > _LARGEST_LOOKUP:
        names = np.union1d([0], np.unique(labels).astype(np.int64))
        return np.searchsorted(names, labels).astype(np.int32), names
    labels = labels.view(np.uint8) if labels.dtype == bool else labels
    present = np.zeros(largest + 1, bool)
    present[labels] = present[0] = True
    return (np.cumsum(present, dtype=np.int32) - 1)[labels], np.flatnonzero(present)
