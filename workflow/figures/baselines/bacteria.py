"""Library methods for bacteria in a z, y, x image, which may be one plane. Lengths are in voxels."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import h_minima, remove_small_objects
from skimage.segmentation import expand_labels, morphological_chan_vese, watershed
from sklearn.cluster import DBSCAN

from cytoloom.frames import Array

type Segmenter = Callable[[Array], Array]


def tuned(
    method: Callable[..., Array],
    choices: Mapping[str, Sequence[Any]],
    image: Array,
    score: Callable[[Array], float],
) -> Segmenter:
    """The method with the combination of choices whose labels of `image` score highest."""
    versions = (
        partial(method, **dict(zip(choices, values, strict=True))) for values in product(*choices.values())
    )
    return max(versions, key=lambda version: score(version(image)))


def marked_watershed(image: Array, blur: float, h: float, hollow: bool, speck: int) -> Array:
    """After Yan et al.: a band-pass filter, a threshold, and a watershed from h-minima."""
    smooth = _smooth(image, blur)
    height = smooth - _smooth(image, 4 * blur)
    height = (height if hollow else -height) / height.std()
    mask = _filled(smooth > threshold_otsu(smooth))
    markers = ndimage.label(h_minima(height.squeeze(), h).reshape(image.shape))[0]
    if hollow:
        # Dark basins that reach the background are gaps, and must not be left for cells to flood.
        markers[~mask] = outside = markers.max() + 1
        labels = watershed(height, markers)
        labels[labels == outside] = 0
    else:
        labels = watershed(height, markers, mask=mask)
    return remove_small_objects(labels, max_size=speck)


def region_level_set(image: Array, blur: float, bias: float, speck: int) -> Array:
    """Chan and Vese's level set in each slice, then connected parts. `bias` weighs the bright phase."""
    smooth = _smooth(image, blur)
    bright = smooth > threshold_otsu(smooth)
    for plane, start in zip(smooth, bright, strict=True):
        if start.any():
            start[:] = morphological_chan_vese(plane, 4, start, lambda1=bias)
    return ndimage.label(remove_small_objects(_filled(bright), max_size=speck))[0]


def ridge_points(image: Array, blur: float) -> Array:
    """Indices (n, 3) of the maxima along rows or columns, after smoothing and background subtraction."""
    smooth = _smooth(image, blur)
    band = smooth - _smooth(image, 2 * blur)
    peaks = (band == ndimage.maximum_filter1d(band, 7, 1)) | (band == ndimage.maximum_filter1d(band, 7, 2))
    return np.argwhere(peaks & (band > band[band > 0].mean()) & (smooth > threshold_otsu(smooth)))


def clustered_ridges(image: Array, blur: float, reach: float, radius: float, speck: int) -> Array:
    """DBSCAN on the ridge points, with each cluster grown to a cell's radius."""
    points, labels = ridge_points(image, blur), np.zeros(image.shape, np.int32)
    labels[*points.T] = DBSCAN(reach, min_samples=3).fit_predict(points) + 1
    return remove_small_objects(expand_labels(labels, radius), max_size=speck)


def _smooth(image: Array, blur: float) -> Array:
    return ndimage.gaussian_filter(image.astype(np.float32), blur)


def _filled(mask: Array) -> Array:
    return np.stack([ndimage.binary_fill_holes(plane) for plane in mask])
