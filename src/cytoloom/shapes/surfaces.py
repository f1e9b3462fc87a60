"""Square-root normal fields: a distance between surfaces (Wang 2021, 5.3.2)."""

import numpy as np

from cytoloom.frames import Array


def square_root_normals(vertices: Array, faces: Array) -> Array:
    """Each face's normal, as long as the root of its area. `vertices` (..., n, 3) may hold many surfaces.

    The field's squared norm is the surface's area, and it does not change when the surface is moved.
    """
    a, b, c = (vertices[..., corner, :] for corner in faces.T)
    normal = np.cross(b - a, c - a) / 2
    return normal / np.maximum(np.einsum("...i,...i", normal, normal), 1e-30)[..., None] ** 0.25


def surface_distance(first: Array, second: Array, *, rotate: bool = True) -> Array:
    """The distance in micrometres between fields whose faces correspond, after the best rotation if asked."""
    if rotate:
        second = second @ best_rotation(second, first)
    return np.sqrt(((first - second) ** 2).sum(axis=(-2, -1)))


def best_rotation(moving: Array, fixed: Array) -> Array:
    """The rotation R, never a reflection, that brings `moving @ R` nearest to `fixed` (..., points, axes)."""
    left, _, right = np.linalg.svd(moving.mT @ fixed)
    left[..., -1] *= np.linalg.det(left @ right)[..., None]
    return left @ right
