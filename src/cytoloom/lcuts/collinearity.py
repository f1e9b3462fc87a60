"""Directions of points along curves, and how alike two directed nodes are (Wang 2021, 3.4.5 and 3.4.6)."""

import numpy as np
from scipy.sparse import csr_array

from cytoloom.frames import Array

_SIGMA_T = 0.1


def directions(points: Array, adjacent: csr_array) -> Array:
    """The principal direction of each point's two-hop neighbourhood, with outliers discounted."""
    hood = (adjacent + adjacent @ adjacent).tocoo()
    step = points[hood.col] - points[hood.row]
    outer = (step[:, :, None] * step[:, None, :]).reshape(-1, 9)
    weight = np.ones(len(step))
    for _ in range(2):
        scatter = np.stack([np.bincount(hood.row, weight * term, len(points)) for term in outer.T], axis=1)
        direction = np.linalg.eigh(scatter.reshape(-1, 3, 3).astype(float))[1][:, :, 2]
        weight = ((step * direction[hood.row]).sum(axis=1) ** 2 / ((step**2).sum(axis=1) + 1e-12)) ** 2
    return direction


def similarity(step: Array, first: Array, second: Array, sigma_d: float, radius: float) -> Array:
    """Equations 3.2 to 3.9, for nodes `step` apart with directions `first` and `second`.

    As in the authors' code, the angle term is divided by sigma_T and not by its square.
    """
    squared = (step**2).sum(axis=1)
    cosine = abs((first * second).sum(axis=1))
    sideways = squared - np.minimum((step * first).sum(axis=1) ** 2, (step * second).sum(axis=1) ** 2)
    return np.exp(-squared / sigma_d**2 - sideways / radius**2 - (cosine - 1) ** 2 / _SIGMA_T)


def in_line(first: Array, second: Array, radius: float) -> Array:
    """Wang's displacement test: could two segments with these ends (n, 2, 3) be on one axis?

    A short segment has no direction to test.
    """
    gaps = np.linalg.norm(first[:, :, None] - second[:, None], axis=3).reshape(-1, 4).argmin(axis=1)
    row = np.arange(len(first))
    near = first[row, gaps // 2], second[row, gaps % 2]
    keep = np.ones(len(first), bool)
    for own, other, caps in ((near[0], near[1], first), (near[1], near[0], second)):
        along = caps[:, 1] - caps[:, 0]
        length = np.linalg.norm(along, axis=1)
        sideways = np.linalg.norm(np.cross(other - own, along), axis=1) / np.maximum(length, 1e-9)
        keep &= (length < 2 * radius) | (sideways < 1.5 * radius + 0.05 * length)
    return keep
