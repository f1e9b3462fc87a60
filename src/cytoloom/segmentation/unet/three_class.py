"""Wang's (2021, 3.2.2) way to cells: background, boundary and interior, and one cell an interior."""

import numpy as np
from scipy import ndimage
from skimage.segmentation import expand_labels

from cytoloom.frames import Array
from cytoloom.segmentation.unet import network
from cytoloom.segmentation.unet.prediction import Prediction

BACKGROUND, BOUNDARY, INTERIOR = range(3)
_SMALLEST_INTERIOR = 15


def three_classes(prediction: Prediction) -> Array:
    """She trains a network for these classes. Here they are read off the mask and the core."""
    inside = prediction.fine[..., network.MASK] > 0
    return inside.astype(np.uint8) + (inside & (prediction.fine[..., network.CORE] > 0))


def interiors_grown(prediction: Prediction) -> Array:
    """Number the connected interiors, and give each the boundary voxels nearest to it."""
    interiors, _ = ndimage.label(three_classes(prediction) == INTERIOR)
    interiors[(np.bincount(interiors.ravel()) < _SMALLEST_INTERIOR)[interiors]] = 0
    return expand_labels(interiors, network.AXIS_UNIT)
