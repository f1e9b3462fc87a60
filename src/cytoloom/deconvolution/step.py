"""The deconvolve step: undo the microscope's blur."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from cytoloom.checks import check_finite
from cytoloom.deconvolution.measured_psf import centred
from cytoloom.deconvolution.psf import choose_psf
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.deconvolution.tiles import bridge, lay_out, mirror_into_padding, reach
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.microscope import MeasuredPsf, Optics, Skew
from cytoloom.preparation.padding import imaged
from cytoloom.section import method_names

METHODS = {name: f"cytoloom.deconvolution.methods.{name}" for name in method_names(DeconvolveSettings)}

_BYTES_A_VOXEL_ON_CARD = 64
_PEDESTAL_NOISES = 4
_FLOOR_SHARE = 1e-3


@dataclass(frozen=True)
class Deconvolution:
    image: Array
    estimates: dict[str, Any]
    flags: list[str]


def deconvolve(image: Array, psf: Array, settings: DeconvolveSettings | None = None) -> Array:
    """Restore a z, y, x stack, or a single image, given a PSF with the same voxel size.

    The result is float32, in the image's units and with its total intensity. The PSF may have any size and
    scale; a raw stack of a bead is cleaned and centred first.

    >>> restored = deconvolve(stack, psf)
    """
    image, psf = np.asarray(image), np.asarray(psf)
    for name, array in (("image", image), ("PSF", psf)):
        if array.ndim not in (2, 3) or array.ndim != image.ndim or not array.size:
            raise InputError(
                f"The image and the PSF must both be z, y, x or both y, x; the {name} is {array.shape}."
            )
        check_finite(array, name)
    if psf.max() <= 0:
        raise InputError("The PSF has no value above 0. Give a stack of one bright bead.")
    stack, kernel = (np.array(array, ndmin=3, copy=None) for array in (image, psf))
    return _restore(stack, centred(kernel), settings or DeconvolveSettings()).reshape(image.shape)


def deconvolve_in_detail(
    image: Array,
    voxel: Voxel,
    settings: DeconvolveSettings,
    *,
    measured: MeasuredPsf | None = None,
    optics: Optics | None = None,
    skew: Skew | None = None,
    rotated: bool = False,
) -> Deconvolution:
    """Restore a prepared stack with a measured or a modelled PSF, and say what was assumed."""
    if settings.method == "none":
        return Deconvolution(image, {}, [])
    psf = choose_psf(voxel, settings, measured, optics, skew, rotated=rotated)
    return Deconvolution(_restore(image, psf.image, settings), psf.estimates, psf.flags)


def _restore(image: Array, psf: Array, settings: DeconvolveSettings) -> Array:
    import torch

    from cytoloom.deconvolution.convolution import convolver
    from cytoloom.devices import choose_device

    lowest, highest = float(image.min()), float(image.max())
    if settings.method == "none" or lowest == highest:
        return image.astype(np.float32)
    device = choose_device(settings.device)
    most = settings.tile_voxels
    if most is None:
        most = 2**24 if device.type == "cpu" else torch.cuda.mem_get_info(device)[0] // _BYTES_A_VOXEL_ON_CARD
    tiles, shape = lay_out(image.shape, reach(psf), most)
    method, stack = import_module(METHODS[settings.method]), convolver(psf, shape, device)
    pedestal, floor = _pedestal(image, highest - lowest)
    # Only where the background was subtracted does an exact 0 mean that nothing was imaged.
    has_data = imaged(image) if lowest < 0 else None
    result = np.zeros(image.shape, np.float32)
    observed, estimate = np.empty(shape, np.float32), stack.tensor(np.empty(shape, np.float32))
    for tile in tiles:
        piece = image[tile.window]
        mask = None if has_data is None or has_data[tile.window].all() else has_data[tile.window]
        if mask is not None and not mask[tile.kept].any():
            continue
        known = observed[*map(slice, piece.shape)]
        np.add(
            piece if mask is None else mirror_into_padding(piece, mask), pedestal, out=known, dtype=np.float32
        )
        known.clip(min=floor, out=known)
        bridge(observed, piece.shape)
        method.restore(stack.tensor(observed), estimate, stack, floor, settings)
        restored = np.subtract(
            torch.as_tensor(estimate[tile.kept]).cpu().numpy(), pedestal, out=result[tile.target]
        )
        if lowest >= 0:
            restored.clip(min=0, out=restored)
        if mask is not None:
            restored[~mask[tile.kept]] = 0
    return result


def _pedestal(image: Array, span: float) -> tuple[float, float]:
    """What to add so that the noise lies above 0, and the least value allowed after that.

    Clipping the noise instead would add light to the background, and leave specks in it.
    """
    sample = image[:, ::3, ::3].astype(np.float32)
    below = sample[sample < 0].astype(np.float64)
    floor = _FLOOR_SHARE * max(float(np.abs(sample).mean(dtype=np.float64)), 1e-4 * span)
    return floor + (_PEDESTAL_NOISES * float(np.sqrt(np.mean(below**2))) if len(below) else 0), floor
