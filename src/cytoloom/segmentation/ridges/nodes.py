"""Points along the cells' axes, from the image (Wang 2021, figure 2.6)."""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array
from cytoloom.lcuts.medial_axis import thin_out
from cytoloom.segmentation.ridges.relief import FAINTEST_CORE, Relief

_SPACING = 0.2  # cell widths


def ridge_nodes(relief: Relief) -> tuple[Array, Array]:
    """Places (n, 3) where the core peaks across its ridge, and the ridge's direction there."""
    core = relief.core
    axes = np.flatnonzero(np.array(core.shape) > 1)
    peaks = sum((core >= ndimage.maximum_filter1d(core, 3, axis)).view(np.uint8) for axis in axes)
    points = np.argwhere((peaks >= len(axes) - 1) & (core > FAINTEST_CORE)) * relief.voxel
    step = np.diag(relief.voxel)[axes]
    size = np.array(relief.voxel)[axes]

    def slope(at: Array) -> Array:
        ahead, behind = (relief.sample(core, at[..., None, :] + side * step) for side in (0.5, -0.5))
        return (ahead - behind) / size

    # One Newton step across the ridge lands on its crest, unless the peak was no ridge's.
    curvature = (slope(points[:, None] + step / 2) - slope(points[:, None] - step / 2)) / size[:, None]
    bends, basis = np.linalg.eigh(curvature)
    across = basis[..., :-1]
    shift = np.matvec(across, np.vecmat(slope(points), across) / np.maximum(-bends[:, :-1], 1e-9))
    direction = np.zeros_like(points)
    direction[:, axes] = basis[..., -1]
    on_ridge = (abs(shift) < 0.75 * size).all(axis=1)
    points[:, axes] += shift
    points, direction = points[on_ridge].clip(0), direction[on_ridge]
    rows = thin_out(points, relief.sample(core, points), _SPACING * relief.width)
    if relief.is_hollow and len(core) > 1:
        rows = rows[_between_walls(points[rows], direction[rows], relief)]
    return points[rows], direction[rows]


def _between_walls(points: Array, direction: Array, relief: Relief) -> Array:
    """Whether a wall lies a radius away on both sides. Most troughs in a pile of hollow cells are gaps."""
    turn = np.arctan2(direction[:, 1], direction[:, 2])
    across = np.stack([0 * turn, np.cos(turn), -np.sin(turn)], axis=1)
    reach = np.outer([-1, 1], [0.36, 0.43, 0.5])[..., None] * relief.width
    smooth = ndimage.gaussian_filter(relief.image, 0.13 * relief.width / np.array(relief.voxel))
    bend = relief.sample(
        ndimage.laplace(smooth, axes=(1, 2)), points[:, None, None] + reach * across[:, None, None]
    )
    return (bend.mean(axis=2) < 0).all(axis=1)
