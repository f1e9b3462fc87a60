"""The textbook watershed for walls: a Gaussian, the h-minima transform, and flooding."""

import numpy as np
from scipy import ndimage
from skimage.measure import label
from skimage.morphology import h_minima
from skimage.segmentation import watershed

from cytoloom.frames import Array


def watershed_cells(plane: Array, blur: float, h: float) -> Array:
    """Every basin of a plane, the outside too. `blur` is in pixels, and `h` a share of the plane's range."""
    height = ndimage.gaussian_filter(plane.astype(np.float32), blur)
    low, high = np.percentile(height, (1, 99))
    return watershed(height, label(h_minima(height, h * (high - low))))


def without_outside(labels: Array) -> Array:
    """Clear the regions that hold much of a plane's rim."""
    rim = np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])
    share = np.bincount(rim, minlength=labels.max() + 1) / len(rim)
    return labels * (share < 0.1)[labels]
