"""How far a rendering has moved each cell from its label."""

from itertools import product

import numpy as np
from scipy import ndimage

from cytoloom.frames import Array

_SEARCH = 3
_RIM = 2


def displacements(draft: Array, rendered: Array, labels: Array) -> Array:
    """In voxels, for each cell that lies clear of the stack's sides.

    The draft has every cell exactly on its label. The displacement is the shift, of up to 3 voxels along
    each axis, at which the rendering correlates best with the draft over the cell and a rim around it.
    """
    draft, rendered = (ndimage.gaussian_filter(image.astype(np.float32), 1) for image in (draft, rendered))
    offsets = np.array(list(product(range(-_SEARCH, _SEARCH + 1), repeat=3)))
    strides = np.array([labels.shape[1] * labels.shape[2], labels.shape[2], 1])
    distances = []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None:
            continue
        start, stop = np.array([(side.start - _RIM, side.stop + _RIM) for side in box]).T
        if (start < _SEARCH).any() or (stop + _SEARCH > labels.shape).any():
            continue
        region = ndimage.binary_dilation(np.pad(labels[box] == label, _RIM), iterations=_RIM)
        voxels = ((np.argwhere(region) + start) @ strides)[::3]
        own, shifted = draft.ravel()[voxels], rendered.ravel()[voxels + (offsets @ strides)[:, None]]
        match = shifted @ (own - own.mean()) / (shifted.std(axis=1) + 1e-9)
        distances.append(np.linalg.norm(_peak(match.reshape((2 * _SEARCH + 1,) * 3)) - _SEARCH))
    return np.array(distances)


def _peak(values: Array) -> Array:
    """The place of the maximum, refined by a parabola along each axis."""
    peak = np.unravel_index(values.argmax(), values.shape)
    place = np.array(peak, float)
    for axis, index in enumerate(peak):
        if 0 < index < values.shape[axis] - 1:
            before, at, after = values[*(peak + np.outer([-1, 0, 1], np.eye(3, dtype=int)[axis])).T]
            place[axis] += (after - before) / (2 * (2 * at - before - after) + 1e-12)
    return place
