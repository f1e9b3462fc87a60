"""Vectors as directions."""

import numpy as np

from cytoloom.frames import Array


def unit(vectors: Array) -> Array:
    """Vectors of length one along the last axis. Zero stays zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors)), 1e-12)[..., None]
