"""What the steps need to know of the instrument."""

from dataclasses import dataclass
from typing import Literal

from cytoloom.frames import Array

type Microscope = Literal["confocal", "light_sheet", "widefield"]


@dataclass(frozen=True)
class Optics:
    """What shapes the PSF; None where it is unknown. The emission wavelength is in micrometres."""

    microscope: Microscope | None = None
    aperture: float | None = None
    refractive_index: float | None = None
    wavelength: float | None = None


@dataclass(frozen=True)
class Skew:
    """A stage scan through a light sheet that lies `angle` degrees from the stage's travel.

    The scan's z voxel size is the stage step. Deskewing moves each plane `step * cos(angle)` further along
    `axis` than the one before it, in `direction`; None is a direction not found yet.
    """

    angle: float
    axis: Literal["x", "y"] = "x"
    direction: Literal[-1, 1] | None = None


@dataclass(frozen=True)
class MeasuredPsf:
    """A z, y, x stack of a bead, with as much of its voxel size as is known. `skew` is for a stage scan."""

    image: Array
    voxel: tuple[float | None, float | None, float | None] = (None, None, None)
    skew: Skew | None = None
