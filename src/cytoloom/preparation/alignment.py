"""The shift between two colour channels, from the optics or from a second camera."""

import numpy as np

from cytoloom.frames import Array, Voxel

_FARTHEST_UM = 1.5
# Neighbouring cells also match, but lie further apart than this.
_WITHIN_A_CELL_UM = 0.6
_LARGEST_PIECE = (48, 192, 192)
_CELL_UM = 0.3
# A match is measured against the spread of the matches at all shifts nearby.
_CLEAR = 5.5
_SAME_PICTURE = 0.7
# Fewer cells than fill this volume can match their neighbours by chance.
_FEWEST_UM3 = 4.0


def channel_shift(fixed: Array, moving: Array, voxel: Voxel) -> tuple[float, ...] | None:
    """The move, in micrometres, that lays `moving` on `fixed`, or None if the images do not show it.

    Channels that share light, from one stain or by bleed-through, match best there. Two strains with no
    light in common never share a place, so they match worst there.
    """
    piece = _busiest(fixed, moving)
    if (
        np.count_nonzero(fixed[piece] > 0.4 * np.percentile(fixed[piece], 99.99)) * np.prod(voxel)
        < _FEWEST_UM3
    ):
        return None
    match = _correlation(fixed[piece], moving[piece], voxel)
    near, around = (_about_zero(match, times * _FARTHEST_UM, voxel) for times in (1, 2))
    peak = [int(index) for index in np.unravel_index(np.abs(near).argmax(), near.shape)]
    if any(size > 1 and index in (0, size - 1) for index, size in zip(peak, near.shape, strict=True)):
        return None
    best = near[tuple(peak)]
    spread = np.sqrt(np.mean(around**2))
    if not abs(best) > _CLEAR * spread:
        return None
    shift = tuple((_vertex(near, peak, axis) - near.shape[axis] // 2) * voxel[axis] for axis in range(3))
    is_near = np.linalg.norm(shift) < _WITHIN_A_CELL_UM
    return shift if is_near or best > _SAME_PICTURE else None


def _correlation(fixed: Array, moving: Array, voxel: Voxel) -> Array:
    """At every shift, of the detail at the scale of a cell, which is neither haze nor noise."""
    from scipy import fft

    shape = fixed.shape
    z, y, x = (fft.fftfreq(size, step).astype(np.float32) for size, step in zip(shape, voxel, strict=True))
    squared = (2 * np.pi * _CELL_UM) ** 2 * (
        z[:, None, None] ** 2 + y[:, None] ** 2 + x[: len(x) // 2 + 1] ** 2
    )
    band = np.sqrt(squared) * np.exp(-squared / 4)
    spectra = [fft.rfftn(_tapered(image)) * band for image in (fixed, moving)]
    ours, theirs = (spectrum / (np.std(fft.irfftn(spectrum, shape)) or 1) for spectrum in spectra)
    return fft.irfftn(ours * theirs.conj(), shape) / fixed.size


def shifted(image: Array, shift: tuple[float, ...], voxel: Voxel) -> Array:
    """The image moved by `shift` micrometres, with its edge repeated where nothing comes in."""
    for axis, (distance, step) in enumerate(zip(shift, voxel, strict=True)):
        whole, part = divmod(-distance / step, 1)
        if whole or part:
            source = np.arange(image.shape[axis]) + int(whole)
            image, beyond = (image.take(source + ahead, axis, mode="clip") for ahead in (0, 1))
            beyond -= image
            beyond *= part
            image += beyond
    return image


def _busiest(fixed: Array, moving: Array) -> tuple[slice, ...]:
    """A piece around where both channels have the most light."""
    both = np.maximum(fixed[::2, ::4, ::4], 0) * np.maximum(moving[::2, ::4, ::4], 0)
    piece = []
    for axis, (step, size) in enumerate(zip((2, 4, 4), _LARGEST_PIECE, strict=True)):
        profile = both.sum(axis=tuple(other for other in range(3) if other != axis))
        best = np.convolve(profile, np.ones(min(size // step, len(profile))), "valid").argmax() * step
        piece.append(slice(best, best + size))
    return tuple(piece)


def _tapered(image: Array) -> Array:
    """Faded towards its faces, which would otherwise match each other at no shift."""
    image = image - image.mean()
    for axis, size in enumerate(image.shape):
        ramp = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1)) / max(min(size / 4, 12), 1)
        window = np.sin(np.pi / 2 * np.minimum(ramp, 1)) ** 2
        image *= window.astype(np.float32).reshape([-1 if other == axis else 1 for other in range(3)])
    return image


def _about_zero(match: Array, distance: float, voxel: Voxel) -> Array:
    reach = (
        min(round(distance / step) + 1, (size - 1) // 2)
        for step, size in zip(voxel, match.shape, strict=True)
    )
    return match[np.ix_(*(np.arange(-far, far + 1) for far in reach))]


def _vertex(values: Array, peak: list[int], axis: int) -> float:
    """Where a parabola through the peak and its neighbours along `axis` turns."""
    if values.shape[axis] == 1:
        return 0.0
    line = np.moveaxis(values, axis, -1)[tuple(peak[:axis] + peak[axis + 1 :])]
    before, at, after = line[peak[axis] - 1 : peak[axis] + 2]
    return float(peak[axis] + (before - after) / (2 * (before - 2 * at + after)))
