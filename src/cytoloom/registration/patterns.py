"""Compare what lies around two cells at every turn at once.

Mkrtchyan (2017, 3.2.2) compares ordered rings of neighbours under every cyclic shift, which needs both rings
to be of one length. Here a ring is a Fourier series in the angle, which a division changes only a little.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.geometry.directions import unit
from cytoloom.registration.transform import Transform

TURNS = 48
_ANGLES = np.linspace(0, 2 * np.pi, TURNS, endpoint=False, dtype=np.float32)
_ORDERS = np.arange(1, 17, dtype=np.float32)
_WAVES = np.vstack([np.cos(_ORDERS[:, None] * _ANGLES), -np.sin(_ORDERS[:, None] * _ANGLES)])
# The cosine of the greatest tilt between two frames, with room for the error of a normal.
_UPRIGHT = 0.75


@dataclass(frozen=True)
class Seed:
    """A first map, and where a few cells of the earlier frame, given by row, lie in the later one."""

    transform: Transform
    rows: Array
    targets: Array


def tangent_axes(normal: Array) -> Array:
    """For each unit normal, a right-handed set of axes with the normal first."""
    side = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin(axis=1)]))
    return np.stack([normal, side, np.cross(normal, side)], axis=1)


def ring_pattern(steps: Array, weight: Array, rings: Array, blur: float, lowest: int) -> Array:
    """Points at `steps` (cells, points, 2) from each cell, as Fourier terms (cells, orders, rings)."""
    y, x = np.moveaxis(steps.astype(np.float32), 2, 0)
    orders = _ORDERS[:, None]
    rings = rings.astype(np.float32)
    ring = (
        np.exp(-0.5 * ((np.hypot(y, x)[..., None] - rings) / blur) ** 2)
        * weight.astype(np.float32)[..., None]
    )
    angle = orders * np.arctan2(x, y)[:, None]
    terms = (np.cos(angle) @ ring + 1j * (np.sin(angle) @ ring)) * np.exp(-0.5 * (orders * blur / rings) ** 2)
    terms *= (orders >= lowest) / np.sqrt(rings)
    return terms / np.linalg.norm(terms, axis=(1, 2), keepdims=True).clip(1e-9)


def compare(known: Array, seen: Array) -> Iterator[Array]:
    """For each known pattern, its likeness (seen, turns) to all seen patterns, in standard deviations."""
    seen = np.ascontiguousarray(seen.conj().transpose(1, 2, 0))
    for pattern in known:
        terms = (pattern[:, None] @ seen)[:, 0]
        likeness = np.vstack([terms.real, terms.imag]).T @ _WAVES
        yield likeness / (np.sqrt(np.vdot(likeness, likeness) / likeness.size) + 1e-12)


def best_upright(likeness: Array, axes: Array, seen_axes: Array, count: int) -> tuple[Array, Array]:
    """The `count` most like of the seen patterns, and their turns, that keep z roughly upright."""
    (was_up, p, q), (up, u, v) = axes[:, 0], seen_axes[:, :, 0].T
    swing = np.stack([u * p + v * q, v * p - u * q], axis=1).astype(np.float32)
    likeness = likeness * (
        swing @ np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]) > (_UPRIGHT - up * was_up)[:, None]
    )
    best = likeness.max(axis=1)
    rows = np.argsort(-best)[:count]
    rows = rows[best[rows] > 0]
    return rows, likeness[rows].argmax(axis=1)


def rotations(axes: Array, seen_axes: Array, turn: Array) -> Array:
    """The matrices that carry each of `axes` onto its `seen_axes`, turned about the normal."""
    spin = np.tile(np.eye(3), (len(turn), 1, 1))
    spin[:, 1, 1] = spin[:, 2, 2] = np.cos(_ANGLES[turn])
    spin[:, 1, 2], spin[:, 2, 1] = -np.sin(_ANGLES[turn]), np.sin(_ANGLES[turn])
    return seen_axes.mT @ spin @ axes
