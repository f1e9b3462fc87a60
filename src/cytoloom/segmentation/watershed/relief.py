"""The landscape that the watershed floods: the image, smoothed and made even against fading."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel

# Added before the logarithm, as a share of the tissue's brightness, so that dark noise is not blown up.
_PEDESTAL = 0.3
# The microscope has blurred z already, so z is smoothed less than y and x, and sharpened a little.
_Z_SMOOTHING = 0.6
_Z_SHARPENING = 0.5
_CELL_TO_SMOOTHING = 13


@dataclass(frozen=True)
class Relief:
    """Log brightness on a grid `binning` times coarser than the image.

    `bright` marks a part of the image that is surely tissue, and `noise` is the noise of `height` there.
    """

    height: Array
    binning: tuple[int, ...]
    bright: Array
    noise: float


def relief(image: Array, voxel: Voxel, smoothing_um: float) -> Relief:
    """Smooth, and take the logarithm: a wall then stands as high in the dim depths as at the surface."""
    binning = tuple(
        int(np.clip(0.95 * smoothing_um / size, 1, n)) for size, n in zip(voxel, image.shape, strict=True)
    )
    step = np.multiply(voxel, binning)
    sigma = smoothing_um / step * [_Z_SMOOTHING, 1, 1]
    fine = blur(_binned(image, binning), 0.65 * sigma)
    fine -= np.percentile(fine[:, ::2, ::2], 1)
    glow = blur(fine[:, ::2, ::2], 5 * smoothing_um / step / [1, 2, 2])
    bright = glow >= glow[glow >= glow.mean(dtype=float)].mean(dtype=float) * 0.75
    fine = np.maximum(fine, 0) + np.float32(max(_PEDESTAL * glow[bright].mean(), 1e-20))
    bright = enlarge(bright, (1, 2, 2), fine.shape)

    def finish(height: Array) -> Array:
        height = blur(height, 0.75 * sigma)
        return height - _Z_SHARPENING * blur(height, np.array([3.3 * smoothing_um / step[0], 0, 0]))

    # Flipping the sign of every other voxel leaves white noise as it was, and lets the blur erase all else.
    board = (1 - 2 * (np.indices(image.shape[1:]).sum(0) % 2)).astype(np.float32)
    hiss = finish(blur(_binned(image, binning, board), 0.65 * sigma) / fine)
    noise = 1.4826 * float(np.median(np.abs(hiss[bright])))
    return Relief(finish(np.log(fine)), binning, bright, noise)


def suited_smoothing(cell_voxels: float, voxel: Voxel, shape: tuple[int, ...]) -> float:
    """The smoothing, in um, for cells of this many voxels: a fixed share of their width, or one pixel."""
    steps = voxel if shape[0] > 1 else voxel[1:]
    return max(float(cell_voxels * np.prod(steps)) ** (1 / len(steps)) / _CELL_TO_SMOOTHING, *voxel[1:])


def blur(image: Array, sigma: Array) -> Array:
    """A Gaussian blur in float32 that skips the axes on which it would do nothing."""
    useful = (sigma > 0.3) & (np.array(image.shape) > 1)
    return ndimage.gaussian_filter(image.astype(np.float32, copy=False), sigma * useful, truncate=3)


def enlarge(image: Array, binning: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """Undo binning by repeating voxels."""
    for axis, (factor, size) in enumerate(zip(binning, shape, strict=True)):
        if factor > 1:
            image = image.take(np.minimum(np.arange(size) // factor, image.shape[axis] - 1), axis)
    return image


def _binned(image: Array, binning: tuple[int, ...], weight: Array | None = None) -> Array:
    """Block sums. A remainder at the far edges is left out."""
    depth, height, width = (size // factor for size, factor in zip(image.shape, binning, strict=True))
    total = np.zeros((depth, height, width), np.float32)
    for z, y, x in np.ndindex(binning):
        plane = np.s_[y : height * binning[1] : binning[1], x : width * binning[2] : binning[2]]
        part = image[z : depth * binning[0] : binning[0], *plane]
        total += part if weight is None else part * weight[plane]
    return total
