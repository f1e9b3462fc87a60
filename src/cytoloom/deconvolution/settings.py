"""Settings of the deconvolve step."""

from typing import Literal

from pydantic import PositiveFloat

from cytoloom.section import Section, setting


class DeconvolveSettings(Section):
    """Undo the microscope's blur. The optics describe the PSF that is modelled when none is given."""

    method: Literal["richardson_lucy", "none"] = setting(
        "richardson_lucy", "`none` leaves the image as it is."
    )
    iterations: int = setting(
        4, "Four do the work of ten plain ones. More is sharper and noisier.", ge=2, le=200
    )
    psf_voxel: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = setting(
        None,
        "The z, y, x voxel size of a measured PSF. From its file if empty, and otherwise the stack's.",
        "um",
    )
    psf_is_scan: bool = setting(
        False, "The PSF's stack is a stage scan like the sample's, and needs deskewing."
    )
    microscope: Literal["confocal", "light_sheet", "widefield"] | None = setting(
        None, "The kind of microscope. From the file if empty."
    )
    aperture: float | None = setting(
        None, "The detection objective's numerical aperture. From the file if empty.", gt=0.05, le=1.7
    )
    refractive_index: float | None = setting(
        None, "Of the immersion medium. From the file if empty.", ge=1, le=1.8
    )
    wavelength: float | None = setting(
        None, "Of the emitted light. From the file if empty.", "um", ge=0.3, le=1
    )
    tile_voxels: int | None = setting(
        None, "The most voxels in a tile. If empty, 16 million, or what fits on the GPU.", ge=10_000
    )
    device: Literal["auto", "cpu", "cuda"] = setting("auto", "`auto` uses a GPU where there is one.")
