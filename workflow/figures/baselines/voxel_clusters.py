"""General clustering methods on the voxels of a binary mask (Wang 2021, 3.5.4 and 3.5.6)."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN
from sklearn.mixture import GaussianMixture

from cytoloom.frames import Array

_POINTS_A_CELL = 120
_NEIGHBOURHOOD = 4.1  # voxels: a cell's radius


def gaussian_mixture(mask: Array, cell_voxels: float) -> Array:
    """As many Gaussians as there is room for cells of `cell_voxels`, fitted to a sample of the voxels."""
    points = np.argwhere(mask).astype(float)
    count = round(len(points) / cell_voxels)
    if count < 2:
        return mask.astype(np.int32)
    sample = np.random.default_rng(0).permutation(points)[: count * _POINTS_A_CELL]
    mixture = GaussianMixture(count, reg_covar=0.3, max_iter=200, random_state=0).fit(sample)
    return painted(mask, mixture.predict(points))


def dbscan(mask: Array, fullness: float) -> Array:
    """On every second voxel. A core point's neighbourhood is `fullness` full; noise joins the nearest."""
    points = 2 * np.argwhere(mask[::2, ::2, ::2])
    most = 4 / 3 * np.pi * (_NEIGHBOURHOOD / 2) ** 3
    fitted = DBSCAN(_NEIGHBOURHOOD, min_samples=round(fullness * most)).fit(points)
    cores = fitted.core_sample_indices_
    if not len(cores):
        return mask.astype(np.int32)
    return painted(mask, fitted.labels_[cores][KDTree(points[cores]).query(np.argwhere(mask))[1]])


def painted(mask: Array, group: Array) -> Array:
    """Labels from the group, counted from 0, of each voxel of `mask` in C order."""
    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = group + 1
    return labels
