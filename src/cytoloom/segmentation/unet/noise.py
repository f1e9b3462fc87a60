"""Tests for mere noise, which can pass for tightly packed cells once it is enlarged or deconvolved."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cytoloom.frames import Array, Voxel

_GRAIN_UM = 0.4
# Noise, even deconvolved, has about the same power at a cell's scale as below it. Cells have 4 times more.
_LEAST_POWER_RISE = 1.6
# Objects made of noise stay under about 5 standard errors above the background.
_LEAST_STANDARD_ERRORS = 7


def is_noise(image: Array, voxel: Voxel) -> bool:
    """Whether nothing as large as a cell stands out."""
    scales = (_block_means(image, voxel, scale) for scale in (1, 2, 4))
    powers = [float(means.var()) * size for means, size in scales if means.numel() >= 27]
    return len(powers) > 1 and max(powers[1:]) <= _LEAST_POWER_RISE * powers[0]


def within_noise(labels: Array, count: int, image: Array, voxel: Voxel) -> Array:
    """For each label below `count`, whether chance alone could make it so bright."""
    means, block = _block_means(image, voxel, 6)
    darkest, background = np.quantile(means, [0.05, 0.25])
    steps = np.diff(image[::2, ::2].astype(np.float32), axis=2, prepend=background)
    noise = 1.05 * np.median(np.abs(steps))
    if background - darkest > 2 * noise / np.sqrt(block):
        # No flat, empty part shows the background's level: the darkest places may be cells too.
        return np.zeros(count, bool)
    inside = labels > 0
    size = np.bincount(labels[inside], minlength=count)
    light = np.bincount(labels[inside], image[inside], count) - background * size
    return light < _LEAST_STANDARD_ERRORS * noise * np.sqrt(size)


def _block_means(image: Array, voxel: Voxel, grains: int) -> tuple[Tensor, int]:
    """Means of blocks `grains` grains wide, and the voxels in a block."""
    block = np.minimum(np.round(grains * _GRAIN_UM / np.array(voxel)).astype(int).clip(1), image.shape)
    values = torch.from_numpy(image.astype(np.float32))[None]
    return functional.avg_pool3d(values, block.tolist()), int(block.prod())
