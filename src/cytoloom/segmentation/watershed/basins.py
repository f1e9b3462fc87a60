"""The watershed's two passes over the voxels: draining into minima, and flooding from seeds."""

import numba
import numpy as np

from cytoloom.frames import Array

_LEVELS = 4096


def drain(relief: Array) -> tuple[Array, Array]:
    """Number each voxel 0..n-1 by the minimum it drains to. Also returns the minima's flat indices."""
    basins, floors = _drain(relief.ravel(), np.array(relief.shape))
    return basins.reshape(relief.shape), floors


def flood(relief: Array, seeds: Array) -> Array:
    """Grow int32 seeds over the zeros between them, lowest voxels first, in place."""
    low, high = relief.min(), relief.max()
    levels = ((relief - low) * ((_LEVELS - 1) / max(high - low, 1e-30))).astype(np.uint16)
    _flood(levels.ravel(), seeds.reshape(-1, copy=False), np.array(relief.shape))
    return seeds


@numba.njit(cache=True, nogil=True)
def _drain(relief: Array, shape: Array) -> tuple[Array, Array]:
    depth, height, width = shape
    plane = height * width
    below = np.empty(len(relief), np.int32)
    count = at = 0
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                # Ties go to the lower index, so that a plateau drains too.
                best = at
                for inside, step in ((x < width - 1, 1), (y < height - 1, width), (z < depth - 1, plane)):
                    if inside and relief[at + step] < relief[best]:
                        best = at + step
                for inside, step in ((x > 0, 1), (y > 0, width), (z > 0, plane)):
                    if inside and relief[at - step] <= relief[best]:
                        best = at - step
                if best == at:
                    count += 1
                    best = -count
                below[at] = best
                at += 1
    floors = np.empty(count, np.int64)
    for at in range(len(below)):
        if below[at] < 0:
            floors[-1 - below[at]] = at
    for at in range(len(below)):
        end = at
        while below[end] >= 0:
            end = below[end]
        step = at
        while below[step] >= 0:
            following = below[step]
            below[step] = below[end]
            step = following
    for at in range(len(below)):
        below[at] = -1 - below[at]
    return below, floors


@numba.njit(cache=True, nogil=True)
def _flood(levels: Array, labels: Array, shape: Array) -> None:
    """One first-in first-out queue a level, chained through `after`, in place of a heap."""
    depth, height, width = shape
    plane = height * width
    after = np.empty(len(labels), np.int32)
    first = np.full(_LEVELS, -1, np.int32)
    last = np.full(_LEVELS, -1, np.int32)
    scan = level = 0
    while level < _LEVELS:
        if scan < len(labels):
            at = scan
            scan += 1
            if labels[at] <= 0:
                continue
        elif first[level] < 0:
            level += 1
            continue
        else:
            at = first[level]
            first[level] = after[at]
            labels[at] = -labels[at]
        z, rest = divmod(np.uint32(at), np.uint32(plane))
        y, x = divmod(rest, np.uint32(width))
        for inside, step in (
            (x > 0, -1),
            (x < width - 1, 1),
            (y > 0, -width),
            (y < height - 1, width),
            (z > 0, -plane),
            (z < depth - 1, plane),
        ):
            near = at + step
            if inside and labels[near] == 0:
                # Negative while it waits, so that the scan for seeds passes over it.
                labels[near] = -labels[at]
                queue = max(level, int(levels[near]))
                after[near] = -1
                if first[queue] < 0:
                    first[queue] = near
                else:
                    after[last[queue]] = near
                last[queue] = near
