"""The shift between two colour channels, from the optics or from a second camera."""

import numpy as np

from cytoloom.frames import Array, Voxel

FARTHEST_UM = (1.5, 1.0, 1.0)
_LARGEST_PIECE = (48, 192, 192)
_CELL_UM = 0.3
# In standard deviations of the correlation at shifts that are too far to be real.
_CLEAR = 6.0


def channel_shift(fixed: Array, moving: Array, voxel: Voxel) -> tuple[float, float, float] | None:
    """The move, in micrometres, that lays `moving` on `fixed`, or None if the images do not show it.

    Channels that share light, from one stain or by bleed-through, match best there. Two strains with no light
    in common never share a place, so they match worst there.
    """
    from scipy import fft

    piece = _busiest(fixed, moving)
    shape = fixed[piece].shape
    spectra = [fft.rfftn(_tapered(image[piece])) for image in (fixed, moving)]
    frequencies = [fft.fftfreq(size, step) for size, step in zip(shape, voxel, strict=True)]
    z, y, x = np.meshgrid(*frequencies[:2], fft.rfftfreq(shape[2], voxel[2]), indexing="ij", sparse=True)
    squared = ((2 * np.pi * _CELL_UM) ** 2 * (z**2 + y**2 + x**2)).astype(np.float32)
    # Detail at the scale of a cell: neither haze nor noise.
    match = fft.irfftn(spectra[0] * spectra[1].conj() * squared * np.exp(-squared / 2), shape)
    reach = [
        min(round(far / step) + 1, (size - 1) // 2)
        for far, step, size in zip(FARTHEST_UM, voxel, shape, strict=True)
    ]
    near, around = (
        _about_zero(match, [min(times * r, (size - 1) // 2) for r, size in zip(reach, shape, strict=True)])
        for times in (1, 3)
    )
    spread = 1.4826 * np.median(np.abs(around))
    peak = np.unravel_index(np.abs(near).argmax(), near.shape)
    on_rim = any(r and index in (0, 2 * r) for index, r in zip(peak, reach, strict=True))
    if on_rim or not abs(near[peak]) > _CLEAR * spread:
        return None
    dz, dy, dx = (
        float((peak[axis] - reach[axis] + _vertex(near, peak, axis)) * voxel[axis]) for axis in range(3)
    )
    return dz, dy, dx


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


def _about_zero(match: Array, reach: list[int]) -> Array:
    return match[np.ix_(*(np.arange(-r, r + 1) for r in reach))]


def _vertex(values: Array, peak: tuple[np.intp, ...], axis: int) -> float:
    """Where a parabola through the peak and its neighbours along `axis` turns."""
    if values.shape[axis] < 3:
        return 0.0
    before, at, after = values[*peak[:axis], peak[axis] - 1 : peak[axis] + 2, *peak[axis + 1 :]]
    return (before - after) / (2 * (before - 2 * at + after))
