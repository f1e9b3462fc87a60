"""Real planes to their spectra and back, and filtering along z. Arrays are flat.

Sixteen columns of a plane pass for eight complex ones, whose spectra along y are then told apart by their
symmetry. A plane's spectrum is a row of vectors along x for each eight of the frequencies 0 to height / 2.
"""

from typing import Any

import numba

from cytoloom.deconvolution.cpu.fourier import BACKWARD, FORWARD, HALF, Plan, halves, times_i, transform
from cytoloom.frames import Array
from cytoloom.vectors import LANES, filled, inlined, load, shuffle, store

# Vectors that go along z together, since memory is quicker to read in runs.
GROUP = 8

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
_real, _imaginary = shuffle([*range(HALF)] * 2), shuffle([*range(HALF, LANES)] * 2)


def _exchange(gap: int) -> Any:
    """Between two rows `gap` apart, exchange the blocks of that size that lie across the diagonal."""
    upper = shuffle(LANES + lane - gap if lane & gap else lane for lane in range(LANES))
    lower = shuffle(LANES + lane if lane & gap else lane + gap for lane in range(LANES))
    return inlined(lambda first, second: (upper(first, second), lower(first, second)))


_exchange_1, _exchange_2, _exchange_4 = map(_exchange, (1, 2, 4))


@inlined
def _transpose(data: Array, at: int) -> None:
    """Of eight vectors, in place: their real parts, and their imaginary parts."""
    a, b = _exchange_1(load(data, at), load(data, at + LANES))
    c, d = _exchange_1(load(data, at + 2 * LANES), load(data, at + 3 * LANES))
    e, f = _exchange_1(load(data, at + 4 * LANES), load(data, at + 5 * LANES))
    g, h = _exchange_1(load(data, at + 6 * LANES), load(data, at + 7 * LANES))
    (a, c), (b, d), (e, g), (f, h) = (
        _exchange_2(a, c),
        _exchange_2(b, d),
        _exchange_2(e, g),
        _exchange_2(f, h),
    )
    for row, (upper, lower) in enumerate(((a, e), (b, f), (c, g), (d, h))):
        upper, lower = _exchange_4(upper, lower)
        store(data, at + row * LANES, upper)
        store(data, at + (row + 4) * LANES, lower)


@inlined
def _conjugate(value: Any) -> Any:
    return value * halves(filled(1), filled(-1))


@_compiled
def to_spectrum(plane: Array, spectrum: Array, column: Array, along_y: Plan, along_x: Plan) -> None:
    """It comes out twice too large. `column` is room for a vector a row."""
    place, height, width = along_y.place, len(along_y.place), len(along_x.place)
    for x in range(0, width, LANES):
        for y in range(height):
            store(column, y * LANES, load(plane, y * width + x))
        transform(column, 0, 1, along_y.radices, along_y.circle, FORWARD)
        for first in range(0, height // 2 + 1, HALF):
            at = (first // HALF * width + x) * LANES
            for row in range(HALF):
                k = min(first + row, height // 2)
                value, mirror = load(column, place[k] * LANES), _conjugate(load(column, place[-k] * LANES))
                store(spectrum, at + row * LANES, value + mirror)
                store(spectrum, at + (HALF + row) * LANES, times_i(mirror - value, 1))
            for part in (at, at + HALF * LANES):
                _transpose(spectrum, part)
    for start in range(0, len(spectrum), width * LANES):
        transform(spectrum, start, 1, along_x.radices, along_x.circle, FORWARD)


@_compiled
def to_plane(plane: Array, spectrum: Array, column: Array, along_y: Plan, along_x: Plan) -> None:
    """The spectrum is used up."""
    place, height, width = along_y.place, len(along_y.place), len(along_x.place)
    for start in range(0, len(spectrum), width * LANES):
        transform(spectrum, start, 1, along_x.radices, along_x.circle, BACKWARD)
        for at in range(start, start + width * LANES, HALF * LANES):
            _transpose(spectrum, at)
    for x in range(0, width, LANES):
        for k in range(height // 2 + 1):
            at = (k // HALF * width + x + k % HALF) * LANES
            left, right = load(spectrum, at), times_i(load(spectrum, at + HALF * LANES), 1)
            store(column, place[-k] * LANES, _conjugate(left - right))
            store(column, place[k] * LANES, left + right)
        transform(column, 0, 1, along_y.radices, along_y.circle, BACKWARD)
        for y in range(height):
            store(plane, y * width + x, load(column, y * LANES))


@_compiled
def along_z(
    spectra: Array,
    transfer: Array,
    groups: tuple[int, int],
    room: Array,
    plan: Plan,
    design: tuple[int, float, float],
) -> None:
    """Filter by H (`gain` + `curve` |H|^2), with H conjugated if `sign` is -1. If it is 0, set H instead."""
    (sign, gain, curve), depth, run = design, len(plan.place), GROUP * LANES
    plane = len(spectra) // depth
    for group in range(*groups):
        for z in range(depth):
            for at in range(0, run, LANES):
                store(room, z * run + at, load(spectra, z * plane + group * run + at))
        transform(room, 0, GROUP, plan.radices, plan.circle, FORWARD)
        if not sign:
            transfer[group * depth * run : (group + 1) * depth * run] = room
            continue
        for at in range(0, depth * run, LANES):
            value, response = load(room, at), load(transfer, group * depth * run + at)
            real, imaginary = _real(response, response), _imaginary(response, response)
            scale = gain + curve * (real * real + imaginary * imaginary)
            store(room, at, scale * (real * value + imaginary * times_i(value, sign)))
        transform(room, 0, GROUP, plan.radices, plan.circle, BACKWARD)
        for z in range(depth):
            for at in range(0, run, LANES):
                store(spectra, z * plane + group * run + at, load(room, z * run + at))
