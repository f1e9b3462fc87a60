"""Winograd's transforms of one cube of features, for a block of LANES channels. Arrays are flat."""

from typing import Any

import numpy as np

from cytoloom.frames import Array
from cytoloom.vectors import LANES, filled, inlined, load, maximum, store

# Along one axis, `_backward(KERNEL_TRANSFORM @ kernel * _forward(six inputs))` gives four outputs.
KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24

type Point = tuple[int, ...]
type Line = tuple[Any, ...]


@inlined
def gather(
    source: Array, shape: Point, channels: int, channel: int, corner: Point, floor: float, cube: Array
) -> None:
    """Read a cube with its border, and transform it along x."""
    zero, least, x = filled(0), filled(floor), corner[2]
    for k in range(6):
        for j in range(6):
            z, y = corner[0] + k - 1, corner[1] + j - 1
            room = shape[2] - x if 0 <= z < shape[0] and 0 <= y < shape[1] else 0
            at = ((z * shape[1] + y) * shape[2] + x) * channels + channel
            line = (
                maximum(load(source, at - channels), least) if room and x else zero,
                maximum(load(source, at), least) if room else zero,
                maximum(load(source, at + channels), least) if room > 1 else zero,
                maximum(load(source, at + 2 * channels), least) if room > 2 else zero,
                maximum(load(source, at + 3 * channels), least) if room > 3 else zero,
                maximum(load(source, at + 4 * channels), least) if room > 4 else zero,
            )
            _forward(line, cube, (6 * k + j) * 6 * LANES, LANES)


@inlined
def spread(cube: Array, slots: Array, start: int, slot: int) -> None:
    """Transform along y and z, into the points' slots."""
    for k in range(6):
        for i in range(6):
            at = (36 * k + i) * LANES
            _forward(_line(cube, at, 6 * LANES), cube, at, 6 * LANES)
    for point in range(36):
        _forward(_line(cube, point * LANES, 36 * LANES), slots, start + point * slot, 36 * slot)


@inlined
def collect(slots: Array, start: int, slot: int, cube: Array) -> None:
    """Transform back along z and y, out of the points' slots."""
    for point in range(36):
        for k, value in enumerate(_backward(_line(slots, start + point * slot, 36 * slot))):
            store(cube, (36 * k + point) * LANES, value)
    for k in range(4):
        for i in range(6):
            at = (36 * k + i) * LANES
            for j, value in enumerate(_backward(_line(cube, at, 6 * LANES))):
                store(cube, at + 6 * j * LANES, value)


@inlined
def scatter(
    cube: Array,
    bias: Array,
    skip: Array,
    target: Array,
    shape: Point,
    channels: int,
    channel: int,
    corner: Point,
) -> None:
    """Transform back along x, and write what lies inside the target."""
    z, y, x = corner
    offset = load(bias, channel)
    for k in range(min(4, shape[0] - z)):
        for j in range(min(4, shape[1] - y)):
            at = (((z + k) * shape[1] + y + j) * shape[2] + x) * channels + channel
            for i, value in enumerate(_backward(_line(cube, (6 * k + j) * 6 * LANES, LANES))):
                if x + i < shape[2]:
                    base = load(skip, at + i * channels) + offset if len(skip) else offset
                    store(target, at + i * channels, base + value)


@inlined
def _line(array: Array, at: int, step: int) -> Line:
    a, b, c = load(array, at), load(array, at + step), load(array, at + 2 * step)
    return a, b, c, load(array, at + 3 * step), load(array, at + 4 * step), load(array, at + 5 * step)


@inlined
def _forward(line: Line, array: Array, at: int, step: int) -> None:
    a, b, c, d, e, f = line
    store(array, at, 4 * a + (e - 5 * c))
    store(array, at + step, (e - 4 * c) + (d - 4 * b))
    store(array, at + 2 * step, (e - 4 * c) - (d - 4 * b))
    store(array, at + 3 * step, (e - c) + 2 * (d - b))
    store(array, at + 4 * step, (e - c) - 2 * (d - b))
    store(array, at + 5 * step, 4 * b + (f - 5 * d))


@inlined
def _backward(line: Line) -> Line:
    a, b, c, d, e, f = line
    return a + (b + c) + (d + e), (b - c) + 2 * (d - e), (b + c) + 4 * (d + e), (b - c) + 8 * (d - e) + f
