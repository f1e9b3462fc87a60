"""A first look at an image: whether it has cells, how wide they are, and whether they are hollow."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array, Voxel

# Lengths are in micrometres.
_SCALES = 0.1 * np.sqrt(2) ** np.arange(6)
_PROBE, _FINE = 20.0, 0.06
_MEMBRANE = 0.38  # No filled cell gives so thin a ridge.
_CLEAR, _FAINTEST = 8.0, 6.0  # In standard deviations of the noise.
_RIDGE_SHARE = 0.75  # Of a filled cell's width.
_FLAT = 0.35  # A shallower hole is the even middle of a wide cell.
IN_PLANE = np.pad(ndimage.generate_binary_structure(2, 1)[None], [(1, 1), (0, 0), (0, 0)])


class Survey(NamedTuple):
    width: float
    is_hollow: bool
    hole_share: float = 0.0  # of the width of a hollow cell; blur closes the hole


class _Shapes(NamedTuple):
    """Bright ridges, and the dark holes that they enclose."""

    ridge_width: float
    hole_width: float
    hole_area: float  # over the ridges'
    hole_depth: float  # over the ridges' height

    @property
    def are_hollow(self) -> bool:
        """In a pile, other cells shine through and few holes close. Gaps between filled cells are deeper."""
        is_piled = self.ridge_width < _MEMBRANE or (self.hole_area > 0.06 and self.hole_depth < 0.75)
        return self.hole_depth > _FLAT and self.hole_area > (0.03 if is_piled else 0.55)


def survey(image: Array, voxel: Voxel, is_hollow: bool | None = None) -> Survey | None:
    """Measure the clearest planes' ridges, at the finest scale that noise allows. None for mere noise."""
    planes = _probe(image, voxel)
    views = [_Ridges(planes, np.array(voxel[1:]), scale) for scale in _SCALES]
    # Noise that was smoothed or deconvolved seems significant even at the finest scale, but is Gaussian.
    is_white = views[0].peak < _FAINTEST
    if not any(view.peak > _FAINTEST + 1 and (is_white or not view.is_gaussian) for view in views):
        return None
    first = next((n for n, view in enumerate(views[:3]) if view.clarity > _CLEAR), 2)
    shapes = views[first].shapes()
    if shapes.are_hollow if is_hollow is None else is_hollow:
        across = shapes.ridge_width + shapes.hole_width
        return Survey(round(1.15 * across, 2), True, shapes.hole_width / across)
    for view in views[first + 1 :]:
        width = view.shapes().ridge_width
        if view.scale > width / 5 and view.clarity > _FAINTEST:
            break
    return Survey(round(width / _RIDGE_SHARE, 2), False)


def white_noise(image: Array) -> float:
    """The noise's standard deviation, from differences so fine that cells add little to them."""
    steps = abs(np.diff(np.diff(image, axis=1), axis=2))
    return 0.74 * float(np.median(steps)) if steps.size else 0.0


def weighted_quantile(values: Array, weight: Array, share: float = 0.5) -> float:
    return float(np.quantile(values, share, weights=weight.astype(float) + 1e-30, method="inverted_cdf"))


class _Ridges:
    """The in-plane Laplacian at one scale, turned to be positive on bright ridges."""

    def __init__(self, planes: Array, pixel: Array, scale: float) -> None:
        self.scale, self._pixel = scale, pixel
        response, shear = self._filter(planes)
        self._response = response
        point = np.pad([[[1.0]]], [(0, 0), *((n, n) for n in np.ceil(4 * scale / pixel).astype(int) + 1)])
        noise = white_noise(planes) * float(np.linalg.norm(self._filter(point)[0]))
        self._noise = max(noise, 1e-5 * float(abs(planes).max()) / scale**2, 1e-12)
        lit = response[response >= min(max(3 * self._noise, response.max() / 100), response.max())]
        self._top = weighted_quantile(lit, abs(lit), 0.7)
        self.clarity = self._top / self._noise
        # The mirrored edge doubles the noise's power.
        y, x = np.minimum(2 * scale / pixel + 1, np.array(planes.shape[1:]) / 4).astype(int)
        inner = np.s_[:, y : planes.shape[1] - y, x : planes.shape[2] - x]
        self.peak = response[inner].max() / self._noise
        # In Gaussian noise, how much a place curves is independent of how unevenly. On a ridge it is not.
        size, unevenness = (part - part.mean() for part in (abs(response[inner]), shear[inner]))
        alike = np.vdot(size, unevenness) / (np.linalg.norm(size) * np.linalg.norm(unevenness) + 1e-30)
        self.is_gaussian = alike < 0.04 + 7 * scale / np.sqrt(size.size * pixel.prod())

    def shapes(self) -> _Shapes:
        zoom = np.maximum(self._pixel / _FINE, 1)
        response = np.stack(
            [ndimage.zoom(plane, zoom, grid_mode=True, mode="nearest") for plane in self._response]
        )
        parts = ndimage.label(response > max(0.05 * self._top, 0.7 * self._noise), IN_PLANE)[0]
        ridges = np.isin(parts, parts[response >= self._top / 2]) & (parts > 0)
        holes = ndimage.binary_fill_holes(ridges, IN_PLANE) & ~ridges
        depth = np.sqrt((response[holes] ** 2).mean() / (response[ridges] ** 2).mean()) if holes.any() else 0
        return _Shapes(
            _thickness(ridges | holes if depth < _FLAT else ridges, self._pixel / zoom),
            _thickness(holes, self._pixel / zoom),
            holes.sum() / max(ridges.sum(), 1),
            depth,
        )

    def _filter(self, planes: Array) -> tuple[Array, Array]:
        """The sum of the two downward curvatures, and their difference."""
        smooth = ndimage.gaussian_filter(planes, self.scale / self._pixel, axes=(1, 2))
        yy, xx = (ndimage.correlate1d(smooth, [-1, 2, -1], n + 1) / self._pixel[n] ** 2 for n in (0, 1))
        yx = np.gradient(np.gradient(smooth, axis=1), axis=2) / self._pixel.prod()
        return yy + xx, np.hypot(yy - xx, 2 * yx)


def _thickness(mask: Array, pixel: Array) -> float:
    """Twice the usual depth of the medial axis."""
    if not mask.any():
        return float(pixel.max())
    depth = np.stack([ndimage.distance_transform_edt(np.pad(plane, 1), pixel) for plane in mask])
    axis = depth[(depth > 0) & (depth >= ndimage.maximum_filter(depth, (1, 3, 3)) - 0.3 * pixel.min())]
    usual = np.mean([weighted_quantile(axis, axis**2, share) for share in (0.35, 0.5, 0.65)])
    return float(2 * usual - pixel.min() / 2)


def _probe(image: Array, voxel: Voxel) -> Array:
    """Up to four planes, from the part of the field with the most contrast."""
    pixel = np.array(voxel[1:])
    shadow = ndimage.uniform_filter(image.max(axis=0), np.ceil(0.5 / pixel).astype(int))
    contrast = shadow - ndimage.uniform_filter(shadow, np.ceil(2 / pixel).astype(int))
    size = np.minimum(np.ceil(_PROBE / pixel).astype(int), shadow.shape)
    power = ndimage.uniform_filter(contrast**2, size // 2 + 1, mode="constant")
    y, x = np.clip(np.unravel_index(power.argmax(), shadow.shape) - size // 2, 0, shadow.shape - size)
    column = ndimage.gaussian_filter1d(image[:, y : y + size[0], x : x + size[1]], 0.1 / voxel[0], axis=0)
    column = column[:: max(round(0.25 / voxel[0]), 1)]
    power = ndimage.laplace(ndimage.gaussian_filter(column, 0.15 / pixel, axes=(1, 2)), axes=(1, 2)).var(
        (1, 2)
    )
    return column[np.argsort(-power)[:4]]
