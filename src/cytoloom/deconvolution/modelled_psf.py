"""PSFs from the optics, by scalar diffraction, on a fine grid of their own."""

import numpy as np
from scipy import fft

from cytoloom.frames import Array
from cytoloom.microscope import Microscope

# As sharp as a good confocal microscope, so that it undoes too little blur rather than too much.
GENERIC_FWHM_UM = np.array([0.6, 0.24, 0.24])
SHEET_FWHM_UM = 1.5
_EXCITATION_SHARE = 0.92
_FWHM_SIGMAS = 2.3548
_PLANES, _PIXELS = 24, 32


def generic() -> tuple[Array, Array]:
    """A mild Gaussian, and its voxel size."""
    profile = np.exp(-0.5 * (np.arange(-12, 13) / 3) ** 2)
    return profile[:, None, None] * profile[:, None] * profile, GENERIC_FWHM_UM / _FWHM_SIGMAS / 3


def diffraction(
    microscope: Microscope, aperture: float, index: float, wavelength: float
) -> tuple[Array, Array]:
    """The PSF and its voxel size. A confocal pinhole is taken as one Airy unit wide."""
    pixel = wavelength / aperture / 8
    step = wavelength / (index - np.sqrt(index**2 - aperture**2)) / 8
    if microscope == "light_sheet":
        step = min(step, SHEET_FWHM_UM / 8)
    z = np.arange(-_PLANES, _PLANES + 1) * step
    psf = _focus(z, pixel, aperture, index, wavelength)
    if microscope == "light_sheet":
        psf *= np.exp(-0.5 * (z * _FWHM_SIGMAS / SHEET_FWHM_UM) ** 2)[:, None, None]
    elif microscope == "confocal":
        offsets = fft.fftfreq(psf.shape[1], 1 / psf.shape[1]) * pixel
        pinhole = np.hypot(offsets[:, None], offsets) <= 0.61 * wavelength / aperture
        psf = fft.ifft2(fft.fft2(psf) * fft.fft2(pinhole)).real
        psf *= _focus(z, pixel, aperture, index, wavelength * _EXCITATION_SHARE)
    psf = fft.fftshift(psf, axes=(1, 2))[:, _PIXELS // 2 :, _PIXELS // 2 :][
        :, : 2 * _PIXELS + 1, : 2 * _PIXELS + 1
    ]
    return _trimmed(psf), np.array([step, pixel, pixel])


def _focus(z: Array, pixel: float, aperture: float, index: float, wavelength: float) -> Array:
    """The intensity about a focus, with the axis at pixel (0, 0)."""
    frequency = fft.fftfreq(3 * _PIXELS, pixel)
    sine = np.hypot(frequency[:, None], frequency) * wavelength / index
    cosine = np.sqrt(np.maximum(1 - sine**2, 1e-6))
    pupil = (sine <= aperture / index) / np.sqrt(cosine)
    return np.abs(fft.ifft2(pupil * np.exp(2j * np.pi * index / wavelength * cosine * z[:, None, None]))) ** 2


def _trimmed(psf: Array) -> Array:
    kept = np.nonzero(psf > 5e-4 * psf.max())
    return psf[tuple(slice(axis.min(), axis.max() + 1) for axis in kept)]
