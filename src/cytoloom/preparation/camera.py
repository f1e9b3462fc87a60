"""What the camera added: its dark pattern, its uneven gain, and clipping."""

import numpy as np

from cytoloom.errors import InputError
from cytoloom.frames import Array

_DIMMEST_FLAT = 0.05
_SATURATED_VOXELS = 100
_SATURATED_SHARE = 1e-4


def flat_gain(flat: Array | None, dark: Array | None) -> Array | None:
    """The factor that evens out each pixel and keeps the mean brightness."""
    if flat is None:
        return None
    light = flat.astype(np.float32) - (0 if dark is None else dark)
    mean = light.mean(axis=(-2, -1), keepdims=True)
    if (mean <= 0).any() or np.mean(light < _DIMMEST_FLAT * mean) > 0.25:
        raise InputError(
            "much of this flat field is no brighter than the dark frame, or than 0. "
            "Give an image of an evenly fluorescent sample."
        )
    # A dead pixel is left as it is, where dividing by it would make a bright spot.
    return mean / np.where(light < _DIMMEST_FLAT * mean, mean, light)


def is_saturated(image: Array) -> bool:
    """Whether voxels pile up at the highest value, whatever the bit depth or the scale."""
    low, high = float(image.min()), float(image.max())
    clipped = np.count_nonzero(image == image.max())
    if high == low or clipped < max(_SATURATED_VOXELS, _SATURATED_SHARE * image.size):
        return False
    nearly = np.count_nonzero(image > high - 0.02 * (high - low)) - clipped
    return bool(clipped > nearly)
