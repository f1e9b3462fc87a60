"""Motions in a plane, as affine matrices on x, y."""

from cytoloom.frames import Array


def moved(points: Array, motion: Array) -> Array:
    return points @ motion[:2, :2].T + motion[:2, 2]
