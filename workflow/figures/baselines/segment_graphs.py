"""Two ways to join the segments of a label image without regard to direction (Wang 2021, 3.5.6)."""

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.contacts import contacts
from cytoloom.geometry.moments import moments
from cytoloom.geometry.relabel import consecutive
from cytoloom.lcuts.graph_cuts import recursive_cuts, symmetric

_UNIT = (1.0, 1.0, 1.0)
_SIGMA = 15.0  # voxels


def region_merging(labels: Array, most_voxels: float) -> Array:
    """After Hartmann et al. (2019): join across the largest contacts first, up to a cell's size."""
    segments = consecutive(labels)[0]
    size = np.bincount(segments.ravel())
    group = np.arange(len(size))
    pairs, area = contacts(segments, _UNIT)
    for pair in pairs[np.argsort(-area)]:
        both = np.isin(group, group[pair])
        if pair[0] and size[both].sum() <= most_voxels:
            group[both] = group[pair[0]]
    return group[segments]


def normalised_cuts(labels: Array, most_voxels: float) -> Array:
    """Cut the graph of touching segments, weighted by distance alone, until each group is a cell's size."""
    segments = consecutive(labels)[0]
    nodes, pairs = moments(segments, _UNIT), contacts(segments, _UNIT)[0]
    pairs = pairs[pairs[:, 0] > 0] - 1
    squared = (np.diff(nodes.centre[pairs], axis=1)[:, 0] ** 2).sum(axis=1)
    weights = symmetric(pairs, np.exp(-squared / _SIGMA**2) + 1e-9, len(nodes.label))
    group = recursive_cuts(weights, lambda rows: bool(nodes.volume[rows].sum() <= most_voxels))
    return np.append(0, group + 1)[segments]
