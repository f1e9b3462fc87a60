"""From axes to cells: level sets with a local velocity (Wang 2021, 2.2.1), then spherocylinders (3.3.1)."""

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.geometry.rods import Rods, nearest_axis, paint
from cytoloom.reconstruction.step import reconstruct

# Lengths are in cell widths.
_SMOOTHING, _HALO = 0.07, 0.25
_MARGIN = 0.25  # No contour goes further than this beyond the usual radius.
_EDGE = 0.27  # of the brightness on the axis. It is under half, as a round cell thins towards its edge.
_HALF_MEMBRANE = 0.025  # um
_ROUNDS = 4


def level_sets(image: Array, voxel: Voxel, axes: Array, width: float, is_hollow: bool) -> Array:
    """Grow a contour from each axis. `image` has its background at 0.

    The velocity is 0 on the skeleton of the background, halfway between axes, so contours never merge.
    Wang's is otherwise positive, and leaks through weak edges. This one changes sign at the cell's edge.
    The motion by curvature is by threshold dynamics: blur the inside, add the velocity, and threshold.
    """
    size, radius = np.array(voxel), width / 2
    rods = Rods(np.arange(1, len(axes) + 1), axes, np.full(len(axes), radius))
    cell, depth, _ = nearest_axis(rods, image.shape, voxel, _MARGIN * width)
    smooth = ndimage.gaussian_filter(image, _SMOOTHING * width / size)
    if is_hollow:
        velocity = _towards_walls(smooth, depth, cell, voxel) + depth / radius
    else:
        sharp = 2 * smooth - ndimage.gaussian_filter(smooth, _HALO * width / size)
        bright = np.median(ndimage.map_coordinates(sharp, (axes / size).T, order=1, mode="nearest"), axis=0)
        velocity = sharp / np.append(1, bright.clip(1e-20)).astype(np.float32)[cell] - _EDGE
        # The blur along z hides where a cell ends, so a stack leans more on the round section.
        velocity += (0.3 if len(image) == 1 else 1) / radius * depth
    velocity = np.where(cell > 0, velocity.clip(-0.25, 0.24) * 2, -0.5)
    inside = core = depth > radius / 2
    for _ in range(_ROUNDS):
        blurred = ndimage.gaussian_filter(inside, np.maximum(0.1 * width / size, 0.5), output=np.float32)
        inside = core | (blurred + velocity > 0.5)
    return cell * inside


def spherocylinders(labels: Array, image: Array, voxel: Voxel, is_hollow: bool) -> Array:
    """Redraw each cell as the rod that, once blurred, best explains the image."""
    models = reconstruct(labels, voxel, image=image).models
    radius = models.width / 2 + is_hollow * _HALF_MEMBRANE
    return paint(Rods(models.label, models.axis[:, ::2].copy(), radius), labels.shape, voxel)


def _towards_walls(image: Array, depth: Array, cell: Array, voxel: Voxel) -> Array:
    """The outward slope of the image, over its usual size in that cell."""
    slope = np.zeros_like(image)
    for axis in np.flatnonzero(np.array(image.shape) > 1):
        slope -= np.gradient(image, voxel[axis], axis=axis) * np.gradient(depth, voxel[axis], axis=axis)
    inside = depth > 0
    usual = np.bincount(cell[inside], abs(slope[inside]), cell.max() + 1)
    usual /= np.maximum(np.bincount(cell[inside], minlength=len(usual)), 1)
    return slope / (8 * usual + 1e-20).astype(np.float32)[cell]
