"""Rods or spheres (after Wang 2021, 3.7)."""

import numpy as np

from cytoloom.frames import Array

# A newborn rod is about twice as long as wide. A coccus stays under this until it divides.
_ROD_ASPECT = 1.5


def shape_class(length: Array, width: Array) -> Array:
    """Each cell's class, "rod" or "sphere", from its length from pole to pole and its width."""
    return np.where(np.asarray(length) >= _ROD_ASPECT * np.asarray(width), "rod", "sphere")
