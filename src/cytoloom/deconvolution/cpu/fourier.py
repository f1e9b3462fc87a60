"""FFTs of eight lines at once. A vector holds eight real parts, and then their eight imaginary parts.

The transforms work in place and are unscaled. The frequencies come out shuffled: a filter does not mind.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.vectors import LANES, broadcast, filled, inlined, load, shuffle, store

HALF = LANES // 2
FORWARD, BACKWARD = -1, 1

_swap = shuffle([*range(HALF, LANES), *range(HALF)])
halves = shuffle([*range(HALF), *range(LANES + HALF, 2 * LANES)])
_COS, _SIN = np.cos(2 * np.pi / 5 * np.arange(3)), np.sin(2 * np.pi / 5 * np.arange(3))


class Plan(NamedTuple):
    radices: Array
    circle: Array  # cosine and sine, in turn, of each root of unity
    place: Array  # where each frequency ends up


def plan(length: int) -> Plan:
    """For a length with no prime factor above 5."""
    radices, rest, place, digits = [], length, np.zeros(length, np.int64), np.arange(length)
    for radix in (4, 2, 3, 5):
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
            place += digits % radix * rest
            digits //= radix
    circle = np.exp(2j * np.pi / length * np.arange(length)).astype(np.complex64).view(np.float32)
    return Plan(np.array(radices, np.int64), circle, place)


@inlined
def times_i(value: Any, sign: int) -> Any:
    return _swap(value, value) * halves(filled(-sign), filled(sign))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def transform(data: Array, start: int, group: int, radices: Array, circle: Array, sign: int) -> None:
    """From `start` on, `data` holds each point of the lines as `group` vectors."""
    length = len(circle) // 2
    span = length if sign == FORWARD else 1
    for stage in range(len(radices)):
        radix = radices[stage if sign == FORWARD else len(radices) - 1 - stage]
        points = span // radix if sign == FORWARD else span
        span = points if sign == FORWARD else span * radix
        step, blocks = points * group * LANES, length // (points * radix)
        for point in range(points):
            for block in range(blocks):
                first = start + block * radix * step + point * group * LANES
                for at in range(first, first + group * LANES, LANES):
                    _butterfly(data, at, step, radix, circle, point * blocks, sign)


@inlined
def _butterfly(data: Array, at: int, step: int, radix: int, circle: Array, turn: int, sign: int) -> None:
    """A transform of `radix` points. Going forward they are turned after it, and going backward before."""

    def turned(value: Any, n: int) -> Any:
        cosine, sine = broadcast(circle, 2 * n * turn), broadcast(circle, 2 * n * turn + 1)
        return cosine * value + sine * times_i(value, sign)

    def read(n: int) -> Any:
        value = load(data, at + n * step)
        return turned(value, n) if turn and sign == BACKWARD else value

    def write(n: int, value: Any) -> None:
        store(data, at + n * step, turned(value, n) if turn and sign == FORWARD else value)

    a, b = load(data, at), read(1)
    if radix == 4:
        c, d = read(2), read(3)
        store(data, at, (a + c) + (b + d))
        write(2, (a + c) - (b + d))
        write(1, (a - c) + times_i(b - d, sign))
        write(3, (a - c) - times_i(b - d, sign))
    elif radix == 2:
        store(data, at, a + b)
        write(1, a - b)
    elif radix == 3:
        c = read(2)
        even, odd = a - 0.5 * (b + c), 0.75**0.5 * times_i(b - c, sign)
        store(data, at, a + (b + c))
        write(1, even + odd)
        write(2, even - odd)
    else:
        c, d, e = read(2), read(3), read(4)
        store(data, at, a + (b + e) + (c + d))
        even, odd = a + _COS[1] * (b + e) + _COS[2] * (c + d), _SIN[1] * (b - e) + _SIN[2] * (c - d)
        write(1, even + times_i(odd, sign))
        write(4, even - times_i(odd, sign))
        even, odd = a + _COS[2] * (b + e) + _COS[1] * (c + d), _SIN[2] * (b - e) - _SIN[1] * (c - d)
        write(2, even + times_i(odd, sign))
        write(3, even - times_i(odd, sign))
