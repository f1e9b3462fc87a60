"""3x3x3 convolution by Winograd's minimal filtering, F(4, 3) along each axis.

A cube of 6x6x6 inputs is transformed, multiplied point by point with the transformed kernel, and transformed
back into 4x4x4 outputs. That takes an eighth of the multiplications. Features are z, y, x, channel, in
float32, with channels in multiples of LANES.
"""

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.segmentation.unet.cpu.cubes import KERNEL_TRANSFORM, Point, collect, gather, scatter, spread
from cytoloom.vectors import LANES, aligned, broadcast, filled, inlined, load, store

_POINTS = 6**3
# Cubes transformed at a time: enough to reuse the kernel, and few enough to stay in the cache.
_CUBES = 12


def transformed_kernel(weight: Array) -> Array:
    """From torch's out, in, z, y, x to point, block of outputs, in, output within the block."""
    outputs, inputs = weight.shape[:2]
    blocks = weight.reshape(outputs // LANES, LANES, inputs, 27).transpose(3, 0, 2, 1).reshape(27, -1)
    transform = np.kron(np.kron(KERNEL_TRANSFORM, KERNEL_TRANSFORM), KERNEL_TRANSFORM)
    return np.matmul(transform.astype(np.float32), blocks, out=aligned((_POINTS, blocks.shape[1]))).ravel()


def convolve(
    source: Array, floor: float, kernel: Array, bias: Array, skip: Array, target: Array, part: int, parts: int
) -> None:
    """Set one of `parts` shares of `target` to the convolution of max(`source`, `floor`), plus `skip`.

    `skip` may be empty, or `target` itself.
    """
    inputs, outputs = source.shape[3], target.shape[3]
    # Each point has a slot. Its product goes in the slot before, which has been read by then.
    slots, cube = aligned((_POINTS + 1, _CUBES * max(inputs, outputs) + LANES)), aligned((_POINTS * LANES,))
    slots[:] = 0
    _convolve(source, floor, kernel, bias, skip.ravel(), target, part, parts, slots.ravel(), cube)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _convolve(
    source: Array,
    floor: float,
    kernel: Array,
    bias: Array,
    skip: Array,
    target: Array,
    part: int,
    parts: int,
    slots: Array,
    cube: Array,
) -> None:
    shape, inputs, outputs = source.shape[:3], source.shape[3], target.shape[3]
    flat_source, flat_target, slot = source.reshape(-1), target.reshape(-1), len(slots) // (_POINTS + 1)
    counts = ((shape[0] + 3) // 4, (shape[1] + 3) // 4, (shape[2] + 3) // 4)
    total = counts[0] * counts[1] * counts[2]
    stop = total * (part + 1) // parts
    for first in range(total * part // parts, stop, _CUBES):
        batch = min(_CUBES, stop - first)
        for row in range(batch):
            corner = _corner(first + row, counts)
            for channel in range(0, inputs, LANES):
                gather(flat_source, shape, inputs, channel, corner, floor, cube)
                spread(cube, slots, slot + row * inputs + channel, slot)
        for point in range(_POINTS):
            for channel in range(0, outputs, LANES):
                weights = (point * outputs + channel) * inputs
                for row in range(0, batch, 6):
                    start, end = (point + 1) * slot + row * inputs, point * slot + row * outputs + channel
                    _multiply(slots, start, inputs, kernel, weights, end, outputs)
        for row in range(batch):
            corner = _corner(first + row, counts)
            for channel in range(0, outputs, LANES):
                collect(slots, row * outputs + channel, slot, cube)
                scatter(cube, bias, skip, flat_target, shape, outputs, channel, corner)


@inlined
def _corner(number: int, counts: Point) -> Point:
    return number // counts[2] // counts[1] * 4, number // counts[2] % counts[1] * 4, number % counts[2] * 4


@inlined
def _multiply(
    slots: Array, start: int, inputs: int, kernel: Array, weights: int, end: int, outputs: int
) -> None:
    """Six cubes by one block of outputs: as many sums as fit in the registers."""
    a = b = c = d = e = f = filled(0)
    for n in range(inputs):
        weight, at = load(kernel, weights + n * LANES), start + n
        a = a + broadcast(slots, at) * weight
        b = b + broadcast(slots, at + inputs) * weight
        c = c + broadcast(slots, at + 2 * inputs) * weight
        d = d + broadcast(slots, at + 3 * inputs) * weight
        e = e + broadcast(slots, at + 4 * inputs) * weight
        f = f + broadcast(slots, at + 5 * inputs) * weight
    for row, total in enumerate((a, b, c, d, e, f)):
        store(slots, end + row * outputs, total)
