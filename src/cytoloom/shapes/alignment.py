"""Match one curve to another by start, rotation and stretching along its length."""

from math import gcd

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.shapes.curves import points_at, resample, to_velocity
from cytoloom.shapes.surfaces import best_rotation

# A match may advance by these numbers of segments on the two curves, so it stretches up to five times.
_MOVES = np.array([(i, j) for i in range(1, 6) for j in range(1, 6) if gcd(i, j) == 1])
_STARTS = 8


def align(curve: Array, target: Array, closed: bool) -> tuple[Array, Array]:
    """The curve's square-root velocity, brought nearest to the velocity `target`, and the rotation used."""
    points = resample(curve, closed)
    if closed:
        ring = points[:-1]
        starts = np.stack([np.roll(ring, -shift, axis=0) for shift in range(len(ring))])
        starts = np.concatenate([starts, starts[:, :1]], axis=1)
        # Stretching is the costly part: try it from the best rigid start in each eighth of the curve.
        velocities = np.stack([to_velocity(start) for start in starts])
        rigid = (velocities @ best_rotation(velocities, target) * target).sum(axis=(1, 2))
        starts = starts[
            [part[rigid[part].argmax()] for part in np.array_split(np.arange(len(ring)), _STARTS)]
        ]
    else:
        starts = np.stack([points, points[::-1]])
    return max((_stretch(start, target) for start in starts), key=lambda match: np.vdot(match[0], target))


def _stretch(points: Array, target: Array) -> tuple[Array, Array]:
    even, places = to_velocity(points), np.arange(len(points))
    rotation = best_rotation(even, target)
    for _ in range(2):
        path = _best_path(target @ (even @ rotation).T, _MOVES)
        velocity = to_velocity(points_at(points, places, np.interp(places, *path.T)))
        rotation = best_rotation(velocity, target)
    return velocity @ rotation, rotation


@numba.njit(cache=True, nogil=True)
def _best_path(agreement: Array, moves: Array) -> Array:
    """The rising path from corner to corner that gathers the most agreement, by dynamic programming."""
    size = len(agreement) + 1
    best = np.full((size, size), -np.inf)
    came_by = np.zeros((size, size), np.int64)
    best[0, 0] = 0
    for i in range(1, size):
        for j in range(1, size):
            for move in range(len(moves)):
                a, b = moves[move, 0], moves[move, 1]
                if a > i or b > j or best[i - a, j - b] == -np.inf:
                    continue
                gain = 0.0
                for part in range(a * b):
                    gain += agreement[i - a + part // b, j - b + part // a]
                total = best[i - a, j - b] + gain / np.sqrt(a * b)
                if total > best[i, j]:
                    best[i, j], came_by[i, j] = total, move
    path = np.zeros((size, 2), np.int64)
    row = i = j = size - 1
    while i > 0:
        path[row, 0], path[row, 1] = i, j
        move = came_by[i, j]
        row, i, j = row - 1, i - moves[move, 0], j - moves[move, 1]
    return path[row:]
