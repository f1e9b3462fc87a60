"""Three watersheds that part a clump of cells (Wang 2021, 3.5.4). Each takes a binary mask."""

import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from cytoloom.frames import Array

_CORNERS_TOO = np.ones((3, 3, 3))
_LEAST_MARKER = 4


def by_distance(mask: Array, blur: float) -> Array:
    """A cell for each peak of the distance to the background, blurred by `blur` voxels."""
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), blur)
    return _flooded(depth, local_maxima(depth), mask)


def by_intensity(mask: Array, image: Array, height: float) -> Array:
    """The h-minima transform: a cell for each peak that rises by `height` times the image's maximum."""
    inside = image * mask
    return _flooded(image, local_maxima(reconstruction(inside - height * inside.max(), inside)), mask)


def by_recurrent_distance(mask: Array, deepest: float) -> Array:
    """After Roszkowiak et al. (2020): raise a threshold on the distance until the clump parts, and repeat.

    A clump that holds together up to `deepest` times its greatest distance is one cell.
    """
    depth = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1, 1:-1]
    for share in np.arange(0.35, deepest + 0.01, 0.1):
        cores = ndimage.label(depth > share * depth.max(), _CORNERS_TOO)[0]
        large = np.bincount(cores.ravel())[1:] >= _LEAST_MARKER
        if large.sum() > 1:
            break
    else:
        return mask.astype(np.int32)
    parts, labels = _flooded(depth, np.append(False, large)[cores], mask), np.zeros(mask.shape, np.int32)
    for part, box in enumerate(ndimage.find_objects(parts), 1):
        own = parts[box] == part
        labels[box][own] = labels.max() + by_recurrent_distance(own, deepest)[own]
    return labels


def _flooded(height: Array, peaks: Array, mask: Array) -> Array:
    return watershed(-height, ndimage.label(peaks & mask, _CORNERS_TOO)[0], mask=mask).astype(np.int32)
