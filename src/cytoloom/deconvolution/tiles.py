"""Cutting a stack into overlapping tiles of one shape, and making each wrap around without a jump."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from cytoloom.frames import Array
from cytoloom.preparation.padding import plane_boxes

# The PSF reaches as far as it has this share of its peak.
_FAINT = 0.02
_OVERLAP_REACHES, _BRIDGE_REACHES = 3, 2.5
# The middle share of a bridge in which one side fades into the other.
_FADE = 0.6
# An extended tile's sides are multiples of these, for the FFT's sake.
_SIDE_STEPS = (1, 1, 16)


@dataclass(frozen=True)
class Tile:
    """`window` is read from the stack, and the part `kept` of it is written to `target`."""

    window: tuple[slice, ...]
    kept: tuple[slice, ...]
    target: tuple[slice, ...]


def reach(psf: Array) -> list[int]:
    """In voxels along each axis, from the middle."""
    bright = np.nonzero(psf >= _FAINT * psf.max())
    return [int(np.abs(axis - size // 2).max()) + 1 for axis, size in zip(bright, psf.shape, strict=True)]


def lay_out(
    shape: tuple[int, ...], reaches: list[int], most_voxels: int
) -> tuple[list[Tile], tuple[int, ...]]:
    """The tiles, and the shape that each is extended to: at most `most_voxels`, if the PSF allows."""
    overlaps = [_OVERLAP_REACHES * far for far in reaches]
    counts = [1, 1, 1]
    while True:
        cores = [math.ceil(size / count) for size, count in zip(shape, counts, strict=True)]
        sides = [
            min(core + 2 * overlap, size) for core, overlap, size in zip(cores, overlaps, shape, strict=True)
        ]
        extended = tuple(
            _fast_length(side + math.ceil(_BRIDGE_REACHES * far) * (side > 1), step)
            for side, far, step in zip(sides, reaches, _SIDE_STEPS, strict=True)
        )
        axis = int(np.argmax(np.divide(cores, overlaps)))
        if math.prod(extended) <= most_voxels or cores[axis] <= 2 * overlaps[axis]:
            break
        counts[axis] += 1
    spans = map(_spans, shape, cores, sides, overlaps, strict=True)
    return [Tile(*zip(*parts, strict=True)) for parts in itertools.product(*spans)], extended


def bridge(tile: Array, shape: tuple[int, ...]) -> None:
    """Fill `tile` beyond its first `shape` voxels, fading from a mirror of its end to one of its start."""
    for axis, size in enumerate(shape):
        known = tile[*(slice(None if other <= axis else shape[other]) for other in range(3))].swapaxes(
            0, axis
        )
        gap = len(known) - size
        steps = np.arange(gap)
        across = (((steps + 0.5) / max(gap, 1) - 0.5) / _FADE + 0.5).clip(0, 1)
        fade = np.sin(np.pi / 2 * across, dtype=np.float32)[:, None, None] ** 2
        end, start = known[size - 1 - steps.clip(max=size - 1)], known[(gap - 1 - steps).clip(max=size - 1)]
        known[size:] = end + fade * (start - end)


def mirror_into_padding(image: Array, imaged: Array) -> Array:
    """A copy with padding and wedges filled from beside them, so that their straight edges do not ring."""
    filled = image.copy()
    boxes = plane_boxes(imaged)
    for plane, box in zip(filled, boxes, strict=True):
        if box:
            widths = [(side.start, size - side.stop) for side, size in zip(box, plane.shape, strict=True)]
            plane[:] = np.pad(plane[box], widths, "symmetric")
    present = np.flatnonzero([box is not None for box in boxes])
    for z in np.setdiff1d(np.arange(len(image)), present):
        filled[z] = filled[present[np.abs(present - z).argmin()]]
    return filled


def _spans(size: int, core: int, side: int, overlap: int) -> list[tuple[slice, slice, slice]]:
    spans = []
    for start in range(0, size, core):
        stop, first = min(start + core, size), min(max(start - overlap, 0), size - side)
        spans.append((slice(first, first + side), slice(start - first, stop - first), slice(start, stop)))
    return spans


def _fast_length(size: int, step: int) -> int:
    """The next multiple of `step` with no prime factor above 5."""
    return next(n for n in itertools.count(size + -size % step, step) if 30 ** n.bit_length() % n == 0)
