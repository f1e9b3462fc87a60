"""The PSF for a stack: the measured one, or one modelled from the optics, or a mild generic one."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from cytoloom.deconvolution import measured_psf, modelled_psf
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.errors import InputError
from cytoloom.frames import Array, Voxel
from cytoloom.microscope import MeasuredPsf, Optics, Skew
from cytoloom.preparation.deskew import coverslip_rotation, deskew, deskewed_voxel
from cytoloom.preparation.scan_direction import settle_direction

_GREEN_UM = 0.52
_WIDEST_UM = np.array([25.0, 3.0, 3.0])
_NARROWEST_UM = 0.03
# Air, water, oil: the first whose index can reach the aperture is the likeliest medium.
_MEDIA = ((0.95, 1.0), (1.27, 1.333), (np.inf, 1.515))


@dataclass(frozen=True)
class Psf:
    """On the stack's grid, with what was assumed to make it."""

    image: Array
    origin: str
    estimates: dict[str, Any] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)


def choose_psf(
    voxel: Voxel,
    settings: DeconvolveSettings,
    measured: MeasuredPsf | None = None,
    optics: Optics | None = None,
    skew: Skew | None = None,
    *,
    rotated: bool = False,
) -> Psf:
    """`voxel` is the prepared stack's. Deskewing lines z up with the objective, as in a bead's stack;
    in a stack `rotated` to the coverslip, the PSF leans."""
    rotated = rotated and skew is not None
    if measured:
        psf, psf_voxel = _from_bead(measured, voxel, settings, skew)
    else:
        psf, psf_voxel = _modelled(settings, optics or Optics(), is_scan=skew is not None)
    widths = measured_psf.half_widths(psf.image, psf_voxel)
    stated = " x ".join(f"{width:.2g}" for width in widths)
    if measured and ((widths > _WIDEST_UM).any() or widths.min() < _NARROWEST_UM):
        raise InputError(
            f"the bead in this PSF is {stated} um wide, which is not a microscope's. Give a z stack of one "
            "small bead, and if its voxel size is wrong, the right one in deconvolve.psf_voxel."
        )
    turn = coverslip_rotation(skew) if skew and rotated else None
    image = measured_psf.resample(psf.image, psf_voxel, np.array(voxel), turn)
    assumed = {} if measured else {"deconvolve.psf": f"{psf.origin}, {stated} um wide"}
    return replace(psf, image=image, estimates=assumed | psf.estimates)


def _from_bead(
    measured: MeasuredPsf, voxel: Voxel, settings: DeconvolveSettings, skew: Skew | None
) -> tuple[Psf, Array]:
    known = settings.psf_voxel or measured.voxel
    z, y, x = (own or stack for own, stack in zip(known, voxel, strict=True))
    bead, scan = measured_psf.clean(measured.image), measured.skew
    if settings.psf_is_scan and not (scan := scan or skew):
        raise InputError("deconvolve.psf_is_scan is set, but the stack is no stage scan. Leave it off.")
    if scan:
        if known[0] is None:
            raise InputError("this PSF's stage step is unknown. Give it as z in deconvolve.psf_voxel.")
        scan = replace(scan, direction=skew.direction if skew else None)
        if scan.direction is None:
            scan = settle_direction(bead, (z, y, x), scan, insist=True).skew or scan
        bead, (z, y, x) = deskew(bead, (z, y, x), scan), deskewed_voxel((z, y, x), scan)
    if all(known):
        return Psf(bead, "measured"), np.array([z, y, x])
    flag = (
        f"The PSF's file lacks a voxel size, so it was taken as {z:.3g} x {y:.3g} x {x:.3g} um, "
        "like the stack's. If it differs, set deconvolve.psf_voxel."
    )
    return Psf(bead, "measured", {"deconvolve.psf_voxel": [z, y, x]}, [flag]), np.array([z, y, x])


@lru_cache(maxsize=4)
def _modelled(settings: DeconvolveSettings, optics: Optics, *, is_scan: bool) -> tuple[Psf, Array]:
    microscope = settings.microscope or optics.microscope or ("light_sheet" if is_scan else None)
    aperture = settings.aperture or optics.aperture
    if not microscope or not aperture or not 0.05 < aperture <= 1.7:
        image, voxel = modelled_psf.generic()
        flag = (
            "No PSF was given and the optics are unknown, so deconvolution assumed a mild Gaussian. "
            "Give --psf, or deconvolve.microscope and deconvolve.aperture, to do better."
        )
        return Psf(image, "generic Gaussian", flags=[flag]), voxel
    index = settings.refractive_index or optics.refractive_index or 0
    if index <= aperture:
        index = max(next(medium for highest, medium in _MEDIA if aperture <= highest), aperture * 1.02)
    wavelength = settings.wavelength or optics.wavelength or _GREEN_UM
    used = {
        "microscope": microscope,
        "aperture": aperture,
        "refractive_index": index,
        "wavelength": wavelength,
    }
    estimates = {
        f"deconvolve.{key}": value if isinstance(value, str) else round(value, 3)
        for key, value in used.items()
        if getattr(settings, key) != value
    }
    image, voxel = modelled_psf.diffraction(microscope, aperture, index, wavelength)
    return Psf(image, f"modelled {microscope.replace('_', '-')}", estimates), voxel
