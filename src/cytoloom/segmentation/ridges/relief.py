"""How much each place of an image looks like the core of a cell, whatever that cell's brightness."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel
from cytoloom.segmentation.ridges.curvature import rod_curvature
from cytoloom.segmentation.ridges.survey import Survey, weighted_quantile, white_noise

FAINTEST_CORE = 0.45

# Lengths are in cell widths. The microscope has already blurred z the most.
_Z_SMOOTHING, _SMOOTHING = 0.11, 0.23
_HOLLOW_SMOOTHING = (0.5, 0.65), (0.115, 0.16)  # by the hole's share of the width
_CURVATURE_UNIT = np.array([0.3, 0.23, 0.23])
_SURROUNDINGS, _SOFTENING = 0.37, 0.13
_DIMMEST = 0.2  # of the usual cell
_POINTS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Relief:
    """`width` is the cells', in micrometres. `core` is about 1 on their axes, and 0 or less between."""

    image: Array
    voxel: Voxel
    width: float
    is_hollow: bool
    core: Array

    def sample(self, field: Array, points: Array) -> Array:
        """A field on this grid, at points (..., 3) in micrometres."""
        parts = np.array_split(points.reshape(-1, 3), points.size // _POINTS_AT_ONCE + 1)
        values = [
            ndimage.map_coordinates(field, (part / self.voxel).T, order=1, mode="nearest") for part in parts
        ]
        return np.concatenate(values).reshape(points.shape[:-1])


def relief_of(image: Array, voxel: Voxel, cells: Survey) -> Relief:
    width, is_hollow, hole_share = cells
    span = width / np.array(voxel)
    lateral = np.interp(hole_share, *_HOLLOW_SMOOTHING) if is_hollow else _SMOOTHING
    # Differences and interpolation blur too, which matters where pixels are coarse.
    sigma = np.sqrt(((span * [_Z_SMOOTHING, lateral, lateral]) ** 2 - 0.2).clip(0.1))
    smooth = ndimage.gaussian_filter(image, sigma)
    background = ndimage.grey_opening(smooth, _window(2 * span))
    light = smooth - background
    if is_hollow:
        # The foot of a wall curves up as a trough does, but has no wall on its other side.
        trough = ndimage.grey_closing(smooth, (1, *_window(span / 2)[1:])) - smooth
        core = np.minimum(rod_curvature(-smooth, _CURVATURE_UNIT * span), 2 * trough)
        # Gaps are deeper troughs than cells are, and would drown them.
        core *= ((light.clip(0) / (light.clip(0) + trough + 1e-20) + 0.2) / 1.2) ** 0.7
        light += trough
    else:
        if len(image) == 1:
            smooth += ndimage.gaussian_filter(_domes(image - background, light, span), sigma)
        core = rod_curvature(smooth, _CURVATURE_UNIT * span)

    point = np.pad(
        [[[white_noise(image)]]], [(n, n) for n in (4 * sigma + 2).astype(int) * (np.array(image.shape) > 1)]
    )
    point = ndimage.gaussian_filter(point, sigma)
    noise = np.linalg.norm(ndimage.correlate1d(point, [1, -2, 1])) * (_CURVATURE_UNIT * span)[2] ** 2
    # The background, being the lowest level around, lies some 3 deviations of the noise too low.
    least_light = max(7 * float(np.linalg.norm(point)), _DIMMEST * _usual(light, core, noise))
    core[(light < least_light) & (core > 0)] = 0
    spread = np.sqrt(ndimage.gaussian_filter(core.clip(0) ** 2, _SURROUNDINGS * span, truncate=2.5))
    core /= np.maximum(spread, max(2.5 * noise, 0.3 * _usual(spread, core, noise), 1e-12))
    core = ndimage.gaussian_filter(core.clip(0 if is_hollow else -0.5, 1.5), _SOFTENING * span)
    return Relief(image, voxel, width, is_hollow, core)


def _window(reach: Array) -> tuple[int, ...]:
    return tuple(2 * np.ceil(reach).astype(int) + 1)


def _usual(field: Array, core: Array, noise: float) -> float:
    """The field's median in the clear cores, which a few bright objects do not move."""
    clear = np.flatnonzero(core >= min(max(3 * noise, core.max() / 100), core.max()))
    clear = clear[:: len(clear) // 50_000 + 1]
    return weighted_quantile(field.ravel()[clear], abs(core.ravel()[clear]))


def _domes(image: Array, light: Array, span: Array) -> Array:
    """A plane may show cells flat, with no shade where they touch. Their outlines then lend them a shape."""
    top = ndimage.grey_closing(light, _window(span / 2))
    inside = ndimage.gaussian_filter(image, 0.08 * span) > 0.85 * top
    depth = ndimage.distance_transform_edt(inside[0], 1 / span[1:]).astype(np.float32)
    return 1.4 * depth.clip(0, 0.7) * top
