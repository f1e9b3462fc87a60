"""Tell the cells of a tissue from a label that covers its outside."""

import numpy as np

from cytoloom.frames import Array

# In volumes of the typical cell. A sepal's giant cells stay well below it.
_OUTSIDE = 30


def covers_outside(labels: Array, names: Array, size: Array) -> Array:
    """Whether each named label is the outside, as many tools label it: huge, and much of the field's rim."""
    if len(names) < 2:
        return np.zeros(len(names), bool)
    rim = np.concatenate([labels.take([0, -1], axis).ravel() for axis in (1, 2)])
    outside = size > _OUTSIDE * typical_size(size)
    outside[outside] = [np.mean(rim == name) > 0.1 for name in names[outside]]
    return outside


def typical_size(size: Array) -> float:
    """The size of the cell that holds the median voxel, not counting the few largest objects."""
    size = np.sort(size)[: len(size) - 1 - len(size) // 20]
    return float(size[np.searchsorted(np.cumsum(size), size.sum() / 2)])
