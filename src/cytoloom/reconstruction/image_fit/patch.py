"""A box of the image, reduced to the spatial frequencies that tell a cell's radius."""

from functools import reduce

import numpy as np
from scipy import fft

from cytoloom.frames import Array, Voxel

# In radians a cell radius. Haze lies below the band, and a microscope passes little above it.
_BAND = (1.2, 6.5)
# In radii: the step of the grid that rods are drawn on, and the border over which the box fades out.
_STEP, FADE = 0.3, 2.0


class Patch:
    """`data` is the box's spectrum at the `frequency` rows (z, y, x), weighted towards fine detail.

    Rods are drawn on a grid of `shape` and `step` that starts at `origin`, whatever the image's voxels.
    """

    def __init__(self, image: Array, voxel: Voxel, start: Array, stop: Array, radius: float) -> None:
        box = image[tuple(map(slice, start, stop, strict=True))].astype(np.float32)
        size = [fft.next_fast_len(side, real=True) for side in box.shape]
        extent = np.multiply(box.shape, voxel)
        period = np.multiply(size, voxel)
        self.radius, self.origin, self.end = radius, start * voxel, stop * voxel
        self.shape = tuple(
            fft.next_fast_len(int(side), real=True) for side in np.ceil(period / (_STEP * radius))
        )
        self.step = period / self.shape
        self.fade = _fade(self.shape, self.step, extent - voxel, radius).ravel()

        most = (np.minimum(size, self.shape) - 1) // 2
        waves = np.ix_(np.r_[-most[0] : most[0] + 1], np.r_[-most[1] : most[1] + 1], np.r_[: most[2] + 1])
        unit = 2 * np.pi * radius / period
        speed = np.sqrt(sum(np.float32((wave * scale) ** 2) for wave, scale in zip(waves, unit, strict=True)))
        in_band = (speed > _BAND[0]) & (speed < _BAND[1])
        waves = np.argwhere(in_band) - [most[0], most[1], 0]
        self.frequency, self._weight = (waves * unit).astype(np.float32), speed[in_band]
        self._half_shape = (*self.shape[:2], self.shape[2] // 2 + 1)
        self._index = np.ravel_multi_index(tuple(waves.T), self._half_shape, mode="wrap")

        fade = _fade(box.shape, np.asarray(voxel), extent - voxel, radius)
        spectrum = fft.rfftn((box - np.vdot(box, fade) / fade.sum()) * fade, size, norm="forward")
        self.data = spectrum[tuple(waves.T)] * self._weight
        # The finest detail of all is only noise, which is white.
        finest = spectrum[size[0] // 3 : size[0] // 2 + 1, size[1] // 3 : size[1] // 2 + 1, size[2] // 3 :]
        self.noise = energy(finest) / finest.size * energy(self._weight)

    def spectrum(self, light: Array) -> Array:
        """Of light on the flattened grid, already faded."""
        return fft.rfftn(light.reshape(self.shape), norm="forward").ravel()[self._index] * self._weight

    def spread(self, spectrum: Array) -> Array:
        """The transpose of `spectrum`, up to a constant."""
        whole = np.zeros(self._half_shape, np.complex64)
        whole.ravel()[self._index] = spectrum * self._weight
        return fft.irfftn(whole, self.shape, norm="forward").ravel()


def energy(values: Array) -> float:
    return float(np.vdot(values, values).real)


def _fade(shape: tuple[int, ...], step: Array, extent: Array, radius: float) -> Array:
    ramps = []
    for count, side, length in zip(shape, step, extent, strict=True):
        place = np.arange(count) * side
        inward = np.clip(np.minimum(place, length - place) / (FADE * radius), 0, 1)
        ramps.append(np.sin(np.pi / 2 * inward, dtype=np.float32) ** 2)
    return reduce(np.multiply.outer, ramps)
